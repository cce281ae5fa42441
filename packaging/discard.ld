/* The compilers' versions are of no use to the running program. */
SECTIONS { /DISCARD/ : { *(.comment) } } INSERT AFTER .bss;
