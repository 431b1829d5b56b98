# A boot sector that checks its own memory. On each timer tick it rewrites 16 MiB, after checking
# that both ends of every page hold what the last sweep left there. It sleeps in between.
# On the serial port it prints B when it boots, a comma on each tick, a dot after each sweep, and X for
# a wrong page.
# It powers off when the power button is pressed.
        .code16
        .set FIRST_PAGE, 0x400000
        .set END, FIRST_PAGE + 0x1000000
        .set SERIAL, 0x3f8
        .set TIMER_VECTOR, 8 * 4
        .set INTERRUPT_CONTROLLER, 0x20
        .set END_OF_INTERRUPT, 0x20
        .set PM_STATUS, 0x600           # ACPI's registers, where the BIOS puts them.
        .set PM_ENABLE, 0x602
        .set PM_CONTROL, 0x604
        .set POWER_BUTTON, 0x100
        .set POWER_OFF, 0x2000
        .globl _start
_start:
        cli
        xorw %ax, %ax
        movw %ax, %ds
        movw %ax, %ss
        movw $_start, %sp
        sti
        movw $0x2401, %ax               # The BIOS opens address line 20.
        int $0x15
        cli

        # A segment that is loaded in protected mode keeps its 4 GiB limit in real mode.
        lgdt descriptors
        movl %cr0, %eax
        incl %eax
        movl %eax, %cr0
        movw $8, %bx
        movw %bx, %fs
        decl %eax
        movl %eax, %cr0
        movl $tick, TIMER_VECTOR
        sti

        movw $PM_ENABLE, %dx
        movw $POWER_BUTTON, %ax
        outw %ax, %dx

        movb $'B', %al
        call print
        xorl %ebp, %ebp                 # Counts the sweeps.
sweep:
        movl $FIRST_PAGE, %esi
next_page:
        leal (%esi, %ebp), %eax         # No two pages or sweeps in a row have the same stamp.
        testl %ebp, %ebp
        jz stamp
        cmpl %eax, %fs:(%esi)
        jne corrupt
        cmpl %eax, %fs:4092(%esi)
        jne corrupt
stamp:
        incl %eax
        movl %eax, %fs:(%esi)
        movl %eax, %fs:4092(%esi)
        addl $4096, %esi
        cmpl $END, %esi
        jb next_page

        incl %ebp
        movb $'.', %al
        call print
        hlt
        movw $PM_STATUS, %dx
        inw %dx, %ax
        testw $POWER_BUTTON, %ax
        jz sweep
        movw $PM_CONTROL, %dx
        movw $POWER_OFF, %ax
        outw %ax, %dx
        jmp sweep

corrupt:
        movb $'X', %al
        call print
        cli
        hlt

# Unlike the BIOS's handler, it needs only two pages: that of the vectors, and this one with the stack.
tick:
        pushaw
        movb $',', %al
        call print
        movb $END_OF_INTERRUPT, %al
        outb %al, $INTERRUPT_CONTROLLER
        popaw
        iret

print:
        movw $SERIAL, %dx
        outb %al, %dx
        ret

descriptors:                            # The unused first entry holds the table's own size and place.
        .word 15
        .long descriptors
        .word 0
        .word 0xffff, 0, 0x9200, 0x008f # Writable data, from 0 to 4 GiB.

        .org 510
        .byte 0x55, 0xaa
