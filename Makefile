static:
	packaging/build-static $(ARCH)

.PHONY: static
