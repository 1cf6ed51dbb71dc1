#include "go_asm.h"
#include "textflag.h"

// Both kernels hold a tile of six rows in twelve vector registers. AX is the
// tile, R8 to R13 are its rows of a, SI walks b, and CX counts to the depth in DX.

#define START \
	MOVQ t+0(FP), AX;          \
	MOVQ (tile_a+0)(AX), R8;   \
	MOVQ (tile_a+24)(AX), R9;  \
	MOVQ (tile_a+48)(AX), R10; \
	MOVQ (tile_a+72)(AX), R11; \
	MOVQ (tile_a+96)(AX), R12; \
	MOVQ (tile_a+120)(AX), R13; \
	MOVQ tile_b(AX), SI;       \
	MOVQ tile_depth(AX), DX;   \
	XORQ CX, CX

#define LOAD(row, size, left, right) \
	MOVQ    (tile_c+24*row)(AX), DI; \
	VMOVUPD (DI), left;              \
	VMOVUPD size(DI), right

#define STORE(row, size, left, right) \
	MOVQ    (tile_c+24*row)(AX), DI; \
	VMOVUPD left, (DI);              \
	VMOVUPD right, size(DI)

#define STEP(a, bl, br, x, left, right) \
	VBROADCASTSD (a)(CX*8), x; \
	VFMADD231PD  bl, x, left;  \
	VFMADD231PD  br, x, right

// TILE is a kernel for two vectors of columns, each of size bytes. It takes the registers for b,
// for an element of a, and for the left and right sums of each row.
#define TILE(size, bl, br, x, l0, r0, l1, r1, l2, r2, l3, r3, l4, r4, l5, r5) \
	START; \
	LOAD(0, size, l0, r0); \
	LOAD(1, size, l1, r1); \
	LOAD(2, size, l2, r2); \
	LOAD(3, size, l3, r3); \
	LOAD(4, size, l4, r4); \
	LOAD(5, size, l5, r5); \
loop: \
	VMOVUPD (SI), bl; \
	VMOVUPD size(SI), br; \
	STEP(R8, bl, br, x, l0, r0); \
	STEP(R9, bl, br, x, l1, r1); \
	STEP(R10, bl, br, x, l2, r2); \
	STEP(R11, bl, br, x, l3, r3); \
	STEP(R12, bl, br, x, l4, r4); \
	STEP(R13, bl, br, x, l5, r5); \
	ADDQ $(2*size), SI; \
	INCQ CX; \
	CMPQ CX, DX; \
	JLT loop; \
	STORE(0, size, l0, r0); \
	STORE(1, size, l1, r1); \
	STORE(2, size, l2, r2); \
	STORE(3, size, l3, r3); \
	STORE(4, size, l4, r4); \
	STORE(5, size, l5, r5); \
	VZEROUPPER

// func tileAVX2(t *tile)
TEXT ·tileAVX2(SB), NOSPLIT, $0-8
	TILE(32, Y12, Y13, Y14, Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8, Y9, Y10, Y11)
	RET

// func tileAVX512(t *tile)
TEXT ·tileAVX512(SB), NOSPLIT, $0-8
	TILE(64, Z12, Z13, Z14, Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7, Z8, Z9, Z10, Z11)
	RET
