# shellcheck shell=bash
# Completion for frmr. Commands, objects, fields, devices and keys all come from the binary.
#
# The helpers read _frmr's variables: frmr (the command, with its --from), words (those
# before the cursor, without options), device (dev DEV, if given) and current.

_frmr_help() { "${frmr[0]}" help "$@" 2>/dev/null; }

# The commands, objects or fields that a help text lists.
_frmr_listed() { _frmr_help "$@" | sed -n 's/^  \([a-z][a-z0-9_-]*\)  .*/\1/p'; }

# The words in a usage line that take a value, such as dev in [dev DEV].
_frmr_keywords() {
    _frmr_help "$1" | sed -n 's/^Usage: frmr [a-z]*//p' | grep -oE '[[{|] ?[a-z]+ ' | tr -d '[{| '
}

_frmr_devices() { "${frmr[@]}" show summary 2>/dev/null | sed -n 's/^[0-9]*: \(.*\): .*/\1/p'; }

_frmr_keys() {
    "${frmr[@]}" show "${device[@]}" 2>/dev/null | sed -n 's/.* key \([0-9a-f:]*\) .*/\1/p'
}

# _frmr_next_pair TOPIC WORD...: what follows WORD..., which are names and their values.
_frmr_next_pair() {
    local topic=$1
    shift
    while (($#)); do
        case $topic:$1:$# in
        *:dev:1 | *:link:1) echo all && _frmr_devices ;;
        *:key:1 | set:pinned:1) _frmr_keys ;;
        esac
        # A pin has two values.
        if [[ $topic:$1 == set:pinned ]]; then shift 3; else shift 2; fi || return
    done
    _frmr_keywords "$topic"
    _frmr_listed "$topic"
}

# Prints what may follow the words so far, one to a line.
_frmr_candidates() {
    set -- "${words[@]}"
    if [[ $current == -* ]]; then
        # The overview has the options of listings. Other commands name their own.
        case ${1-show} in
        show | resource) _frmr_help ;;
        *) _frmr_help "$1" | sed 1d && echo --help ;;
        esac | grep -oE -- '--[a-z][a-z-]+'
        return
    fi
    case $#:$* in
    0:) _frmr_listed ;;
    1:help) _frmr_listed && _frmr_listed show ;;
    1:show) _frmr_listed show && _frmr_next_pair pools ;;
    1:resource) printf '%s\n' show set ;;
    "2:resource show") _frmr_help resource | sed -n 's/^OBJECT is \([^.]*\).*/\1/p' | sed 's/, \| or /\n/g' ;;
    "2:resource set") echo frmr_pools ;;
    *:"resource show "*) _frmr_next_pair "${3#frmr_}" "${@:4}" ;;
    *:"resource set "*) _frmr_next_pair set "${@:4}" ;;
    *:"show "*)
        if _frmr_listed show | grep -qxF -- "${2#frmr_}"; then
            _frmr_next_pair "${2#frmr_}" "${@:3}"
        else
            _frmr_next_pair pools "${@:2}"
        fi
        ;;
    *:watch*) _frmr_next_pair pools "${@:2}" ;;
    *:apply*) if [[ ${2-} == dev ]]; then _frmr_next_pair "$@"; else _frmr_next_pair apply "${@:3}"; fi ;;
    *:help*) ;;
    *) _frmr_next_pair "$@" ;;
    esac
}

_frmr() {
    local -a line frmr words=() device=()
    local current='' previous='' word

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
        --output:* | --batch:* | -b:* | --wait:* | --interval:* | --count:* | --headroom:*) ;;
        dev:*) device=(dev "$word") words+=("$word") ;;
        *) [[ $word == -?* ]] || words+=("$word") ;;
        esac
        previous=$word
    done

    COMPREPLY=()
    case $previous in --wait | --interval | --count | --headroom) return ;; esac
    if [[ $previous =~ ^(--from|--output|--batch|-b)$ || (${words[*]} == apply && $current != -*) ]]; then
        compopt -o default 2>/dev/null # file names
        return 0
    fi

    # Readline replaces only what follows the last colon.
    local kept=''
    if [[ $current == *:* && $COMP_WORDBREAKS == *:* ]]; then kept=${current%:*}:; fi
    # A device may be called $(anything), which compgen -W would run.
    while IFS= read -r word; do
        [[ -n $word && $word == "$current"* ]] || continue
        printf -v word %q "${word#"$kept"}"
        COMPREPLY+=("$word")
    done <<<"$(_frmr_candidates | sort -u)"
}

complete -F _frmr frmr
