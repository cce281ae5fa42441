# docs/packaging.md describes the variables: ARCH, BINARY, DESTDIR, PREFIX and more.

STATIC := target/static/frmr
# Whichever has been built, so that "sudo make install" needs no compiler.
BINARY ?= $(firstword $(wildcard $(STATIC) target/release/frmr) $(STATIC))

all:
	cargo build --release --locked

static:
	packaging/build-static $(ARCH)

$(STATIC) native-static:
	packaging/build-static

test:
	cargo test --locked

lint:
	cargo fmt --check
	cargo fmt --check --manifest-path tests/fuzz/Cargo.toml
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --lib -- --cfg fuzzing -D warnings
	cd tests/fuzz && RUSTFLAGS='--cfg fuzzing' cargo clippy --locked -- -D warnings
	.ci/shell-files | xargs shellcheck --external-sources --source-path=SCRIPTDIR
	mandoc -Tlint man/*

size: native-static
	.ci/check-size $(STATIC)

test-kernel: native-static
	tests/kernel/suite $(STATIC)

bench: native-static
	tests/kernel/bench $(STATIC)

warm-boots: native-static
	tests/kernel/warm-boots $(STATIC)

demo: native-static
	tests/kernel/demo $(STATIC)

captures: native-static
	tests/kernel/record $(STATIC)

fuzz:
	tests/fuzz/run

test-packaging: native-static
	tests/packaging/suite

install: $(BINARY)
	packaging/install $(BINARY)

uninstall:
	packaging/install --remove

deb: static
	packaging/build-deb $(ARCH)

clean:
	rm -rf target tests/fuzz/target

.PHONY: all static native-static test lint size test-kernel bench warm-boots demo captures \
	fuzz test-packaging install uninstall deb clean
