#include "textflag.h"

// The code may change any register but SP. Having a frame makes the assembler save BP.

// func enter(code *byte, frame *uint64) uint32
TEXT ·enter(SB), 0, $16-20
	MOVQ code+0(FP), AX
	MOVQ frame+8(FP), R15
	CALL AX
	MOVL AX, ret+16(FP)
	RET
