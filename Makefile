# docs/packaging.md describes the variables: ARCH, BINARY, DESTDIR, PREFIX and more.

STATIC := target/static/frmr
SMALL := target/static/frmr-small
# Whichever has been built, so that "sudo make install" needs no compiler.
BINARY ?= $(firstword $(wildcard $(STATIC) target/release/frmr) $(STATIC))

all:
	cargo build --release --locked

static:
	packaging/build-static $(ARCH)

static-small:
	packaging/build-static --small $(ARCH)

$(STATIC) native-static:
	packaging/build-static

native-small:
	packaging/build-static --small

# A test program that hangs is ended after five minutes.
test:
	cargo test --locked --config 'target."cfg(unix)".runner = "timeout --foreground --verbose 300"'

lint:
	cargo fmt --check
	cargo fmt --check --manifest-path tests/fuzz/Cargo.toml
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --no-default-features -- -D warnings
	cargo clippy --locked --lib -- --cfg fuzzing -D warnings
	cd tests/fuzz && RUSTFLAGS='--cfg fuzzing' cargo clippy --locked --examples -- -D warnings
	.ci/shell-files | xargs shellcheck --external-sources --source-path=SCRIPTDIR
	mandoc -Tlint man/*
	@lines=$$(mandoc -Tascii man/frmr.8 | wc -l); [ $$lines -le 550 ] || \
		{ echo "frmr(8) renders as $$lines lines, which is more than 550" >&2; exit 1; }

size: native-static native-small
	.ci/check-size $(STATIC) 872
	.ci/check-size $(SMALL) 252

sizes:
	packaging/sizes $(ARCH)

test-limits: native-static
	tests/limits/suite $(STATIC)

test-kernel: native-static native-small
	tests/kernel/suite $(STATIC)
	tests/kernel/suite-small $(SMALL) $(STATIC)

test-kernel-quick: native-static native-small
	tests/kernel/suite --quick $(STATIC)
	SUITE_FULL=$(STATIC) tests/kernel/suite $(SMALL) small

test-old-kernel: native-static
	status=0; for kernel in bullseye bookworm trixie; do \
		LAB_KERNEL=$$kernel tests/kernel/suite $(STATIC) old_kernel || status=1; \
	done; exit $$status

bench: native-static
	tests/kernel/bench $(STATIC)

bench-limits: native-static
	tests/limits/bench $(STATIC)

warm-boots: native-static
	tests/kernel/warm-boots $(STATIC)

demo: native-static
	tests/kernel/demo $(STATIC)

captures: native-static
	tests/kernel/record $(STATIC)

fuzz:
	tests/fuzz/run

test-packaging: native-static native-small
	tests/packaging/suite

test-boots: native-static native-small
	tests/packaging/suite boots

# What .ci/run holds every change to.
gate:
	.ci/steps test lint size lab test-kernel-quick test-boots

test-all:
	.ci/steps test lint size test-limits lab test-kernel test-packaging test-old-kernel warm-boots

lab:
	tests/kernel/lab build

install: $(BINARY)
	packaging/install $(BINARY)

uninstall:
	packaging/install --remove

deb: static
	packaging/build-deb $(ARCH)

clean:
	rm -rf target tests/fuzz/target

.PHONY: all static static-small native-static native-small test lint size sizes test-limits \
	test-kernel test-kernel-quick test-old-kernel bench bench-limits warm-boots demo captures fuzz \
	test-packaging test-boots gate test-all lab install uninstall deb clean
