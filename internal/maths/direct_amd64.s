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

#define STEP(a, x, b, sum) \
	VBROADCASTSD (a)(DI*1), x; \
	VFMADD231PD  b, x, sum

#define NEXT \
	ADDQ $directStep__size, SI; \
	DECQ DX

#define STORE(row, left) \
	MOVQ    (directTile_c+8*row)(AX), DI; \
	VMOVUPD left, (DI)(BX*1)

// TILE is a kernel for two vectors of columns, each of size bytes. It takes the registers for b,
// for an element of a, and for the left and right sums of each row.
#define TILE(size, bl, br, x, l0, r0, l1, r1, l2, r2, l3, r3, l4, r4, l5, r5) \
	START; \
	ZERO(Y6); ZERO(Y7); ZERO(Y8); ZERO(Y9); ZERO(Y10); ZERO(Y11); \
	PCALIGN $64; \
loop: \
	FETCH(bl); \
	VMOVUPD size(CX)(BX*1), br; \
	STEP(R8, x, bl, l0); VFMADD231PD br, x, r0; \
	STEP(R9, x, bl, l1); VFMADD231PD br, x, r1; \
	STEP(R10, x, bl, l2); VFMADD231PD br, x, r2; \
	STEP(R11, x, bl, l3); VFMADD231PD br, x, r3; \
	STEP(R12, x, bl, l4); VFMADD231PD br, x, r4; \
	STEP(R13, x, bl, l5); VFMADD231PD br, x, r5; \
	NEXT; \
	JNZ loop; \
	STORE(0, l0); VMOVUPD r0, size(DI)(BX*1); \
	STORE(1, l1); VMOVUPD r1, size(DI)(BX*1); \
	STORE(2, l2); VMOVUPD r2, size(DI)(BX*1); \
	STORE(3, l3); VMOVUPD r3, size(DI)(BX*1); \
	STORE(4, l4); VMOVUPD r4, size(DI)(BX*1); \
	STORE(5, l5); VMOVUPD r5, size(DI)(BX*1); \
	VZEROUPPER

// func directSixteen(t *directTile)
TEXT ·directSixteen(SB), NOSPLIT, $0-8
	TILE(64, Z12, Z13, Z14, Z0, Z6, Z1, Z7, Z2, Z8, Z3, Z9, Z4, Z10, Z5, Z11)
	RET

// func directEight(t *directTile)
TEXT ·directEight(SB), NOSPLIT, $0-8
	TILE(32, Y12, Y13, Y14, Y0, Y6, Y1, Y7, Y2, Y8, Y3, Y9, Y4, Y10, Y5, Y11)
	RET

// func directFour(t *directTile)
TEXT ·directFour(SB), NOSPLIT, $0-8
	START

	PCALIGN $64
loop:
	FETCH(Y12)
	STEP(R8, Y14, Y12, Y0)
	STEP(R9, Y14, Y12, Y1)
	STEP(R10, Y14, Y12, Y2)
	STEP(R11, Y14, Y12, Y3)
	STEP(R12, Y14, Y12, Y4)
	STEP(R13, Y14, Y12, Y5)
	NEXT
	JNZ loop

	STORE(0, Y0)
	STORE(1, Y1)
	STORE(2, Y2)
	STORE(3, Y3)
	STORE(4, Y4)
	STORE(5, Y5)
	VZEROUPPER
	RET
