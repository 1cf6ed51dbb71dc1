package x64

// Registers are allocated by priority (Chow and Hennessy, 1990): the virtual
// registers that are used most densely choose first, and each keeps its machine
// register for all its life. The rest live in the frame, which on amd64 costs
// little, since most instructions can take one operand from memory.

import (
	"cmp"
	"slices"
)

// An occupancy has a bit for each position at which a machine register is taken.
type occupancy []uint64

// mask picks the positions from first to last out of word i of an occupancy.
func mask(i, first, last int) uint64 {
	bits := ^uint64(0)
	if i == first/64 {
		bits <<= first % 64
	}
	if i == last/64 {
		bits &= ^uint64(0) >> (63 - last%64)
	}
	return bits
}

func (o occupancy) overlaps(first, last int) bool {
	for i := first / 64; i <= last/64; i++ {
		if o[i]&mask(i, first, last) != 0 {
			return true
		}
	}
	return false
}

func (o occupancy) take(first, last int) {
	for i := first / 64; i <= last/64; i++ {
		o[i] |= mask(i, first, last)
	}
}

type allocation struct{ words, vectors [16]occupancy }

func (a *allocation) of(isWord bool) *[16]occupancy {
	if isWord {
		return &a.words
	}
	return &a.vectors
}

func (r *Reg) density() float64 { return r.weight / float64(r.last-r.first+32) }

// prefer notes that r and other had best be one machine register.
func (r *Reg) prefer(other *Reg) {
	const mostHints = 4
	if !r.placed && !other.placed && len(r.hints) < mostHints && len(other.hints) < mostHints {
		r.hints, other.hints = append(r.hints, other), append(other.hints, r)
	}
}

func (f *Func) allocate() {
	for i := range f.allocation.words {
		f.allocation.words[i], f.allocation.vectors[i] = make(occupancy, f.position()/64+1), make(occupancy, f.position()/64+1)
	}
	slices.SortStableFunc(f.registers, func(a, b *Reg) int { return cmp.Compare(b.density(), a.density()) })
	for _, r := range f.registers {
		r.home, r.placed = f.choose(r), true
	}
}

func (f *Func) choose(r *Reg) place {
	taken, candidates, words := f.allocation.of(r.Class == Word), vectorRegisters, r.Class.room()
	if r.Class == Word {
		candidates, words = wordRegisters, 1
	}
	take := func(register int) bool {
		free := !taken[register].overlaps(r.first, r.last)
		if free {
			taken[register].take(r.first, r.last)
		}
		return free
	}
	for _, hint := range r.hints {
		if hint.placed && !hint.home.inMemory && take(hint.home.register) {
			return hint.home
		}
	}
	if i := slices.IndexFunc(candidates, take); i >= 0 {
		return inRegister(candidates[i])
	}
	return inFrame(f.Reserve(words).Offset)
}
