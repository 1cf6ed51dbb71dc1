// Package memlimit shares out memory where the system caps it. Go cannot survive an
// allocation that fails, so every limit of ours has to come before the system's.
package memlimit

import (
	"math"
	"sync"
)

// Unlimited is every share where there is no cap.
const Unlimited = math.MaxInt64

// Shares are in bytes.
type Shares struct {
	Reserved int64 // the addresses that one engine may reserve
	Arrays   int64 // the arrays and tape of one run, and also all globals
	Compiler int64 // what one input may add to Go's heap while it is compiled
	Go       int64 // Go's heap, past which it should collect garbage eagerly
}

// Here gives the shares of this process.
func Here() Shares { return here() }

var here = sync.OnceValue(func() Shares { return share(freeAddresses(), containerLimit()) })

func share(addresses, memory int64) Shares {
	s := Shares{Unlimited, Unlimited, Unlimited, Unlimited}
	if addresses != Unlimited {
		// Three engines get an eighth each. Go holds the globals, and the copy of a result.
		eighth := max(addresses/8, 1<<20) &^ (1<<20 - 1)
		s = Shares{Reserved: eighth + 1<<20, Arrays: eighth, Compiler: 2 * eighth, Go: 3 * eighth}
	}
	if memory != Unlimited {
		third := max(memory/3, 1<<20) &^ (1<<20 - 1)
		s.Arrays, s.Compiler, s.Go = min(s.Arrays, third), min(s.Compiler, third), min(s.Go, 2*third)
	}
	return s
}
