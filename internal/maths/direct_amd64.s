#include "go_asm.h"
#include "textflag.h"

// AX is the tile, R8 to R13 are its parts of the addresses of a, and BX is its column.
// SI walks the steps, of which DX are left. DI and CX are the two parts of a step.

#define ZERO(y) VXORPD y, y, y

#define START \
	MOVQ t+0(FP), AX;               \
	MOVQ (directTile_a+0)(AX), R8;  \
	MOVQ (directTile_a+8)(AX), R9;  \
	MOVQ (directTile_a+16)(AX), R10; \
	MOVQ (directTile_a+24)(AX), R11; \
	MOVQ (directTile_a+32)(AX), R12; \
	MOVQ (directTile_a+40)(AX), R13; \
	MOVQ directTile_column(AX), BX; \
	MOVQ directTile_steps(AX), SI;  \
	MOVQ directTile_depth(AX), DX;  \
	ZERO(Y0); ZERO(Y1); ZERO(Y2); ZERO(Y3); ZERO(Y4); ZERO(Y5)

#define FETCH(left) \
	MOVQ    directStep_a(SI), DI; \
	MOVQ    directStep_b(SI), CX; \
	VMOVUPD (CX)(BX*1), left

#define FOUR(a, left) \
	VBROADCASTSD (a)(DI*1), Y14; \
	VFMADD231PD  Y12, Y14, left

#define EIGHT(a, left, right) \
	FOUR(a, left); \
	VFMADD231PD Y13, Y14, right

#define NEXT \
	ADDQ $directStep__size, SI; \
	DECQ DX

#define STORE4(row, left) \
	MOVQ    (directTile_c+8*row)(AX), DI; \
	VMOVUPD left, (DI)(BX*1)

#define STORE8(row, left, right) \
	STORE4(row, left); \
	VMOVUPD right, 32(DI)(BX*1)

#define SIXTEEN(a, left, right) \
	VBROADCASTSD (a)(DI*1), Z14; \
	VFMADD231PD  Z12, Z14, left; \
	VFMADD231PD  Z13, Z14, right

#define STORE16(row, left, right) \
	STORE4(row, left); \
	VMOVUPD right, 64(DI)(BX*1)

// func directSixteen(t *directTile)
TEXT ·directSixteen(SB), NOSPLIT, $0-8
	START
	ZERO(Y6); ZERO(Y7); ZERO(Y8); ZERO(Y9); ZERO(Y10); ZERO(Y11)

	PCALIGN $64
loop:
	FETCH(Z12)
	VMOVUPD 64(CX)(BX*1), Z13
	SIXTEEN(R8, Z0, Z6)
	SIXTEEN(R9, Z1, Z7)
	SIXTEEN(R10, Z2, Z8)
	SIXTEEN(R11, Z3, Z9)
	SIXTEEN(R12, Z4, Z10)
	SIXTEEN(R13, Z5, Z11)
	NEXT
	JNZ loop

	STORE16(0, Z0, Z6)
	STORE16(1, Z1, Z7)
	STORE16(2, Z2, Z8)
	STORE16(3, Z3, Z9)
	STORE16(4, Z4, Z10)
	STORE16(5, Z5, Z11)
	VZEROUPPER
	RET

// func directEight(t *directTile)
TEXT ·directEight(SB), NOSPLIT, $0-8
	START
	ZERO(Y6); ZERO(Y7); ZERO(Y8); ZERO(Y9); ZERO(Y10); ZERO(Y11)

	PCALIGN $64
loop:
	FETCH(Y12)
	VMOVUPD 32(CX)(BX*1), Y13
	EIGHT(R8, Y0, Y6)
	EIGHT(R9, Y1, Y7)
	EIGHT(R10, Y2, Y8)
	EIGHT(R11, Y3, Y9)
	EIGHT(R12, Y4, Y10)
	EIGHT(R13, Y5, Y11)
	NEXT
	JNZ loop

	STORE8(0, Y0, Y6)
	STORE8(1, Y1, Y7)
	STORE8(2, Y2, Y8)
	STORE8(3, Y3, Y9)
	STORE8(4, Y4, Y10)
	STORE8(5, Y5, Y11)
	VZEROUPPER
	RET

// func directFour(t *directTile)
TEXT ·directFour(SB), NOSPLIT, $0-8
	START

	PCALIGN $64
loop:
	FETCH(Y12)
	FOUR(R8, Y0)
	FOUR(R9, Y1)
	FOUR(R10, Y2)
	FOUR(R11, Y3)
	FOUR(R12, Y4)
	FOUR(R13, Y5)
	NEXT
	JNZ loop

	STORE4(0, Y0)
	STORE4(1, Y1)
	STORE4(2, Y2)
	STORE4(3, Y3)
	STORE4(4, Y4)
	STORE4(5, Y5)
	VZEROUPPER
	RET
