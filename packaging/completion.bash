# shellcheck shell=bash
# Completion for frmr. Commands, objects, fields, devices and keys all come from the binary.
#
# The helpers share _frmr's variables: frmr (the command, with its --from), words
# (those before the cursor) and current (the one under it).

# The names that "frmr help [TOPIC]" lists.
_frmr_help() { "${frmr[0]}" help "$@" 2>/dev/null | sed -n 's/^  \([a-z][a-z0-9_-]*\)  .*/\1/p'; }

_frmr_options() {
    "${frmr[0]}" help "$@" 2>/dev/null | grep -oE -- '--[a-z][a-z-]+' | sort -u
}

_frmr_devices() { "${frmr[@]}" show summary 2>/dev/null | sed -n 's/^[0-9]*: \(.*\): .*/\1/p'; }

_frmr_keys() {
    "${frmr[@]}" show "${device[@]}" 2>/dev/null | sed -n 's/.* key \([0-9a-f:]*\) .*/\1/p'
}

# Prints what may follow the words so far, one to a line.
_frmr_candidates() {
    local command=${words[0]-} previous='' objects
    ((${#words[@]} == 0)) || previous=${words[-1]}
    if [[ $current == -* ]]; then
        _frmr_options
        [[ -z $command ]] || _frmr_options "$command"
        return
    fi
    case $command:$previous in
    : | help:help) _frmr_help ;;&
    help:help | show:show) _frmr_help show ;;&
    : | help:*) ;;
    *:dev | *:link) echo all && _frmr_devices ;;
    *:key | set:pinned) _frmr_keys ;;
    show:* | watch:*)
        local object=pools
        objects=$(_frmr_help show)
        if [[ -n ${words[1]-} ]] && grep -qxF -- "${words[1]}" <<<"$objects"; then object=${words[1]}; fi
        # After a field comes its value.
        _frmr_help "$object" | grep -qxF -- "$previous" && return
        echo dev && _frmr_help "$object"
        ;;
    set:aging) ;;
    set:*) printf '%s\n' dev aging pinned ;;
    flush:*) printf '%s\n' dev key ;;
    suggest:* | save:* | apply:*) echo dev ;;
    esac
}

_frmr() {
    local -a line frmr words=() device=()
    local current='' word previous='' candidate

    # COMP_WORDS is split at colons, which keys are full of. Here a backslash quotes.
    # shellcheck disable=SC2162
    read -a line <<<"${COMP_LINE:0:COMP_POINT}"
    if [[ ${COMP_LINE:0:COMP_POINT} != *[[:space:]] ]]; then
        current=${line[-1]}
        unset 'line[-1]'
    fi

    frmr=("${line[0]/#\~\//$HOME/}")
    for word in "${line[@]:1}"; do
        case $previous:$word in
        --from:*) frmr+=(--from "${word/#\~\//$HOME/}") ;;
        --output:* | --wait:* | --interval:* | --count:* | --headroom:* | *:-*) ;;
        dev:*) device=(dev "$word") words+=("$word") ;;
        *) words+=("$word") ;;
        esac
        previous=$word
    done
    if [[ ${words[0]-} == resource && ${#words[@]} -gt 1 ]]; then words=("${words[@]:1}"); fi

    COMPREPLY=()
    case $previous in
    --wait | --interval | --count | --headroom) return ;;
    --from | --output | apply)
        if [[ $current != -* ]]; then
            compopt -o default 2>/dev/null
            return
        fi
        ;;
    esac

    # Readline replaces only what follows the last colon.
    local kept=''
    if [[ $current == *:* && $COMP_WORDBREAKS == *:* ]]; then kept=${current%:*}:; fi
    # A device may be called $(anything), which compgen -W would run.
    while IFS= read -r candidate; do
        [[ $candidate == "$current"* ]] || continue
        printf -v candidate %q "${candidate#"$kept"}"
        COMPREPLY+=("$candidate")
    done < <(_frmr_candidates | sort -u)
}

complete -F _frmr frmr
