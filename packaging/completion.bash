# shellcheck shell=bash
# Completes spvd, spvctl and spvd-load. Commands and options come from the program's own --help.

_spvd_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]}")
}

# Completes the last name of a list between commas.
_spvd_offer_list() {
    local word=${COMP_WORDS[COMP_CWORD]}
    local last=${word##*,}
    mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$*" -- "$last")
}

# What follows "--" is another program's. Where nothing is offered, Bash offers files.
_spvd() {
    local program=("${COMP_WORDS[0]}") previous=${COMP_WORDS[COMP_CWORD - 1]} i
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            ((i + 1 < COMP_CWORD)) || _spvd_offer -c
            return
        fi
    done
    if [[ ${program[0]##*/} == spvctl ]]; then
        if ((COMP_CWORD == 1)); then
            _spvd_offer -W "--help --version $("${program[0]}" --help 2>/dev/null |
                sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')"
            return
        fi
        program+=("${COMP_WORDS[1]}")
    fi

    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    case $previous in
    --passes) _spvd_offer_list all default @passes@ ;;
    --format) _spvd_offer -W "text html sarif suppressions" ;;
    --proofs) _spvd_offer -W "on off verify" ;;
    --validate) _spvd_offer -W "strict on off" ;;
    --log-level) _spvd_offer -W "error warning info debug" ;;
    --root) _spvd_offer -W "next-set descriptor: push-constant:" ;;
    --robust)
        _spvd_offer_list all images cooperative-matrices null-descriptors \
            {uniform,storage}-{buffers,texel-buffers}
        ;;
    *)
        if [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
            _spvd_offer -W "$({ "${program[@]}" --help 2>/dev/null && echo --help; } |
                grep -o -e '--[a-z][a-z-]*' | sort -u)"
        fi
        ;;
    esac
}

complete -o default -o bashdefault -F _spvd spvd spvctl spvd-load
