# shellcheck shell=bash
# Sets frmr to the script's first argument, and goes to a directory in which to build large inputs.

die() { echo "tests/limits: $*" >&2 && exit 1; }

[ -x "${1:-}" ] || die "give the static binary as the first argument"
# shellcheck disable=SC2034
frmr=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
"${CC:-cc}" -O -Wall -o build_capture "${here:?}/build_capture.c" || die "cannot compile build_capture.c"

# lines COUNT FORMAT: the format takes the number of the line.
lines() { awk -v count="$1" -v format="$2\n" 'BEGIN { while (n++ < count) printf format, n }'; }

# glob_lines COUNT: pins for every device, in pools that do not overlap.
glob_lines() { lines "$1" 'dev mlx5_* pinned %x:10:0:0 1'; }

unknown_names() { lines 4096 'dev absent%d pinned 0:10:0:0 1'; }
