# shellcheck shell=bash
# Completion for frmr. Commands, objects, fields, devices and keys all come from "frmr complete".

_frmr() {
    local -a line frmr words=()
    local current='' previous='' word

    # COMP_WORDS is split at colons, which keys are full of. Here a backslash quotes.
    # shellcheck disable=SC2162
    read -a line <<<"${COMP_LINE:0:COMP_POINT}"
    if [[ ${COMP_LINE:0:COMP_POINT} != *[[:space:]] ]]; then
        current=${line[-1]}
        unset 'line[-1]'
    fi

    # What follows "measure --" is another program's command line.
    if [[ " ${line[*]} " == *' measure '*'-- '* ]]; then
        COMPREPLY=()
        [[ ${line[-1]} != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$current")
        compopt -o default 2>/dev/null
        return 0
    fi

    local takes_file='^(--from|--output|--state|--batch|-b)$'
    local takes_value='^--(wait|interval|count|headroom|as|max-memory|max-handles|page-size|huge-page-size)$'
    frmr=("${line[0]/#\~\//$HOME/}")
    for word in "${line[@]:1}"; do
        if [[ $previous == --from ]]; then
            frmr+=(--from "${word/#\~\//$HOME/}")
        elif ! [[ $previous =~ $takes_file || $previous =~ $takes_value || $word == -?* ]]; then
            words+=("$word")
        fi
        previous=$word
    done

    COMPREPLY=()
    [[ ! $previous =~ $takes_value ]] || return 0
    if [[ $previous =~ $takes_file || (${words[*]} == apply && $current != -*) ]]; then
        compopt -o default 2>/dev/null # file names
        return 0
    fi
    [[ $current != -* ]] || words+=(--)

    # Readline replaces only what follows the last colon.
    local kept=''
    if [[ $current == *:* && $COMP_WORDBREAKS == *:* ]]; then kept=${current%:*}:; fi
    # A device may be called $(anything), which compgen -W would run.
    while IFS= read -r word; do
        [[ -n $word && $word == "$current"* ]] || continue
        printf -v word %q "${word#"$kept"}"
        COMPREPLY+=("$word")
    done <<<"$("${frmr[@]}" complete -- "${words[@]}" 2>/dev/null </dev/null | sort -u)"
}

complete -F _frmr frmr
