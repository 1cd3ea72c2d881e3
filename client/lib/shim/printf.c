#include "client/lib/shim/printf.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <spvd/sites.h>
#include <stdio.h>
#include <string.h>

#define MAX_FIELD 255
/* The 309 digits of the largest double, a point, and the longest precision. */
#define MAX_DIGITS 640

/* %[flags][width][.precision][vN][length]conversion */
struct specifier {
    bool left, plus, space, alternate, zeros, is_long;
    int width;
    int precision; /* -1 without one */
    uint32_t components;
    char conversion;
};

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

static int read_number(const char **at)
{
    int value = 0;
    for (; **at >= '0' && **at <= '9'; ++*at)
        value = MIN(value * 10 + (**at - '0'), MAX_FIELD + 1);
    return value;
}

/* Returns what is wrong, or NULL. The argument's type gives its width, whatever the length. */
static const char *read_specifier(const char **at, struct specifier *spec)
{
    *spec = (struct specifier){ .precision = -1, .components = 1 };
    for (; is_one_of(**at, "-+ #0"); ++*at) {
        spec->left |= **at == '-';
        spec->plus |= **at == '+';
        spec->space |= **at == ' ';
        spec->alternate |= **at == '#';
        spec->zeros |= **at == '0';
    }
    spec->width = read_number(at);
    if (**at == '.') {
        ++*at;
        spec->precision = read_number(at);
    }
    if (spec->width > MAX_FIELD || spec->precision > MAX_FIELD)
        return "has a width or precision over 255";
    if (**at == 'v') {
        ++*at;
        spec->components = (uint32_t)read_number(at);
        if (spec->components < 2 || spec->components > 4)
            return "has a vector size other than 2, 3 or 4";
    }
    for (int i = 0; i < 2 && is_one_of(**at, "hl"); i++)
        spec->is_long |= *(*at)++ == 'l';
    if (**at == '\0')
        return "is cut short by the end of the format";
    spec->conversion = *(*at)++;
    return is_one_of(spec->conversion, "diouxXaAeEfFgGp") ? NULL : "is not a known conversion";
}

static bool wants_float(const struct specifier *spec)
{
    return is_one_of(spec->conversion, "aAeEfFgG");
}

static bool is_wide(uint32_t type)
{
    return SPVD_ARGUMENT_BITS(type) > 32 || SPVD_ARGUMENT_KIND(type) == SPVD_SCALAR_POINTER;
}

static const char *check_argument(const struct specifier *spec, uint32_t type)
{
    uint32_t kind = SPVD_ARGUMENT_KIND(type);
    if (kind == SPVD_SCALAR_NONE || kind > SPVD_SCALAR_POINTER)
        return "is given a type that cannot be printed";
    if (SPVD_ARGUMENT_COMPONENTS(type) != spec->components)
        return "is given another number of components";
    if (wants_float(spec) != (kind == SPVD_SCALAR_FLOAT))
        return wants_float(spec) ? "is given an integer" : "is given a float";
    return NULL;
}

static void put_field(struct shim_writer *out, const struct specifier *spec, const char *prefix,
                      const char *digits, bool may_pad_with_zeros)
{
    size_t length = strlen(prefix) + strlen(digits);
    size_t padding = MAX((size_t)spec->width, length) - length;
    bool zeros = spec->zeros && !spec->left && may_pad_with_zeros;
    shim_put_repeated(out, ' ', spec->left || zeros ? 0 : padding);
    shim_put(out, prefix);
    shim_put_repeated(out, '0', zeros ? padding : 0);
    shim_put(out, digits);
    shim_put_repeated(out, ' ', spec->left ? padding : 0);
}

static const char *sign_of(const struct specifier *spec, bool negative)
{
    return negative ? "-" : spec->plus ? "+" : spec->space ? " " : "";
}

static void put_integer(struct shim_writer *out, const struct specifier *spec, uint32_t type,
                        uint64_t value)
{
    char digits[MAX_DIGITS];
    const char *prefix = "";
    int precision = spec->precision;
    uint32_t bits = SPVD_ARGUMENT_BITS(type);

    if (is_one_of(spec->conversion, "di")) {
        int64_t number = is_wide(type) ? (int64_t)value : (int32_t)value;
        prefix = sign_of(spec, number < 0);
        value = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    } else if (bits == 8 || bits == 16) {
        value &= (1u << bits) - 1;
    }

    if (spec->conversion == 'o' && spec->alternate) {
        snprintf(digits, sizeof(digits), "%#.*" PRIo64, precision, value);
    } else if (spec->conversion == 'o') {
        snprintf(digits, sizeof(digits), "%.*" PRIo64, precision, value);
    } else if (spec->conversion == 'X') {
        prefix = spec->alternate && value ? "0X" : "";
        snprintf(digits, sizeof(digits), "%.*" PRIX64, precision, value);
    } else if (is_one_of(spec->conversion, "xp")) {
        prefix = spec->conversion == 'p' || (spec->alternate && value) ? "0x" : "";
        snprintf(digits, sizeof(digits), "%.*" PRIx64, precision, value);
    } else {
        snprintf(digits, sizeof(digits), "%.*" PRIu64, precision, value);
    }
    put_field(out, spec, prefix, digits, precision < 0);
}

static void float_digits(char digits[MAX_DIGITS], const struct specifier *spec, double value)
{
    int precision = spec->precision;
    bool point = spec->alternate;
    /* The program's locale may write a comma for the point. This changes only our thread's. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t theirs = plain ? uselocale(plain) : (locale_t)0;

    if (is_one_of(spec->conversion, "aA"))
        snprintf(digits, MAX_DIGITS, point ? "%#.*a" : "%.*a", precision, value);
    else if (is_one_of(spec->conversion, "eE"))
        snprintf(digits, MAX_DIGITS, point ? "%#.*e" : "%.*e", precision, value);
    else if (is_one_of(spec->conversion, "gG"))
        snprintf(digits, MAX_DIGITS, point ? "%#.*g" : "%.*g", precision, value);
    else
        snprintf(digits, MAX_DIGITS, point ? "%#.*f" : "%.*f", precision, value);

    if (plain) {
        uselocale(theirs);
        freelocale(plain);
    }
    if (is_one_of(spec->conversion, "AEFG"))
        for (char *c = digits; *c; c++)
            if (*c >= 'a' && *c <= 'z')
                *c = (char)(*c - 'a' + 'A');
}

static void put_float(struct shim_writer *out, const struct specifier *spec, uint32_t type,
                      uint64_t bits)
{
    union {
        uint32_t bits;
        float value;
    } narrow = { .bits = (uint32_t)bits };
    union {
        uint64_t bits;
        double value;
    } wide = { .bits = bits };
    double value = is_wide(type) ? wide.value : narrow.value;

    char digits[MAX_DIGITS];
    float_digits(digits, spec, value);
    bool negative = digits[0] == '-';
    const char *rest = digits + negative;

    /* Zeros go between "0x" and the digits. */
    int radix_length = is_one_of(spec->conversion, "aA") && isfinite(value) ? 2 : 0;
    char prefix[4];
    snprintf(prefix, sizeof(prefix), "%s%.*s", sign_of(spec, negative), radix_length, rest);
    put_field(out, spec, prefix, rest + radix_length, isfinite(value));
}

static void put_argument(struct shim_writer *out, const struct specifier *spec,
                         struct shim_arguments *arguments)
{
    uint32_t type = *arguments->types++;
    arguments->count--;
    for (uint32_t i = 0; i < spec->components; i++) {
        uint64_t value = *arguments->words++;
        if (is_wide(type))
            value |= (uint64_t)*arguments->words++ << 32;
        shim_put(out, i > 0 ? ", " : "");
        if (wants_float(spec))
            put_float(out, spec, type, value);
        else
            put_integer(out, spec, type, value);
    }
}

uint64_t shim_argument_words(const uint32_t *types, uint32_t count)
{
    uint64_t words = 0;
    for (uint32_t i = 0; i < count; i++)
        if (SPVD_ARGUMENT_KIND(types[i]) != SPVD_SCALAR_NONE)
            words += (uint64_t)SPVD_ARGUMENT_COMPONENTS(types[i]) * (is_wide(types[i]) ? 2 : 1);
    return words;
}

bool shim_printf(struct shim_writer *out, const char *format, struct shim_arguments arguments)
{
    size_t start_length = out->length;
    for (const char *at = format;;) {
        const char *percent = strchrnul(at, '%');
        shim_put_bytes(out, at, (size_t)(percent - at));
        if (*percent == '\0')
            return true;
        at = percent + 1;
        if (*at == '%') {
            shim_put_bytes(out, at++, 1);
            continue;
        }

        struct specifier spec;
        const char *problem = read_specifier(&at, &spec);
        if (!problem)
            problem = arguments.count ? check_argument(&spec, *arguments.types) : "has no argument";
        if (problem) {
            out->length = start_length;
            shim_put_format(out, "%.*s %s, in \"%s\"", (int)(at - percent), percent, problem,
                            format);
            return false;
        }
        /* Khronos' layer prints %ul in hex. After a narrower value the l is just a letter. */
        if (spec.conversion == 'u' && *at == 'l' && is_wide(*arguments.types)) {
            spec.conversion = 'x';
            at++;
        }
        put_argument(out, &spec, &arguments);
    }
}

/* What C or Khronos' layer would print otherwise, or NULL. next is the letter after the specifier.
 */
static const char *doubt_argument(const struct specifier *spec, char next, uint32_t type)
{
    if (spec->conversion == 'p')
        return SPVD_ARGUMENT_KIND(type) == SPVD_SCALAR_POINTER ? NULL : "is given no pointer";
    if (SPVD_ARGUMENT_KIND(type) == SPVD_SCALAR_POINTER)
        return "is given a pointer, which takes %p";
    if (!is_wide(type))
        return spec->is_long ? "is given fewer than 64 bits" : NULL;
    bool is_long = spec->is_long || (spec->conversion == 'u' && next == 'l');
    return is_long || wants_float(spec) ? NULL : "is given 64 bits without an l";
}

bool shim_printf_doubt(struct shim_writer *out, const char *format, struct shim_arguments arguments)
{
    if (!*format) {
        shim_put(out, "nothing is printed, in \"\"");
        return true;
    }
    uint32_t used = 0;
    for (const char *at = format, *percent; (percent = strchr(at, '%'));) {
        at = percent + 1;
        struct specifier spec;
        const char *doubt = NULL;
        if (*at == '%')
            at++;
        else if (!read_specifier(&at, &spec) && used < arguments.count)
            doubt = doubt_argument(&spec, *at, arguments.types[used++]);
        if (doubt) {
            shim_put_format(out, "%.*s %s, in \"%s\"", (int)(at - percent), percent, doubt, format);
            return true;
        }
    }
    if (used < arguments.count)
        shim_put_format(out, "only %" PRIu32 " of %" PRIu32 " arguments are printed, in \"%s\"",
                        used, arguments.count, format);
    return used < arguments.count;
}
