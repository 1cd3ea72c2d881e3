// A microfacet model: what a surface reflects from the direction l to the direction v.
vec3 brdf(vec3 n, vec3 v, vec3 l, vec3 albedo, float rough, float metal)
{
    vec3 h = normalize(v + l);
    float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 1e-3), nh = max(dot(n, h), 0.0);
    float a = rough * rough, d = nh * nh * (a * a - 1.0) + 1.0, k = a * 0.5;
    vec3 f0 = mix(vec3(0.04), albedo, metal),
         f = f0 + (1.0 - f0) * pow(1.0 - clamp(dot(h, v), 0.0, 1.0), 5.0);
    float spec = a * a / (3.14159 * d * d + 1e-5) * 0.25 /
                 ((nl * (1.0 - k) + k) * (nv * (1.0 - k) + k) + 1e-4);
    return (albedo * (1.0 - metal) / 3.14159 + spec * f) * nl;
}
