package inspect

import (
	"github.com/adrepl/adrepl/ir"
)

// An account is the bytes that one push has on the tape, or the snapshots of one loop.
// An array is charged to the first push that holds it.
type account struct {
	accountKey
	pushes int64
	shape  []int // of the first array that it pushed

	now int64
	// then is what now was when the tape reached its peak number `since`.
	then  int64
	since int
}

type accountKey struct {
	push *ir.Instr // nil for snapshots
	site ir.Span   // the user's call that a built-in's push runs within, or the loop
}

// A ledger splits the stack tape's peak among accounts. It does not copy them at each
// new peak: an account notes its balance when it first changes after one.
type ledger struct {
	gauge
	accounts []*account
	byKey    map[accountKey]*account
	peaks    int
}

func (l *ledger) account(key accountKey) *account {
	if l.byKey[key] == nil {
		l.byKey[key] = &account{accountKey: key, since: -1}
		l.accounts = append(l.accounts, l.byKey[key])
	}
	return l.byKey[key]
}

func (l *ledger) charge(a *account, bytes int64) {
	if a.since != l.peaks {
		a.then, a.since = a.now, l.peaks
	}
	if a.now += bytes; l.now+bytes > l.peak {
		l.peaks++
	}
	l.add(bytes)
}

func (l *ledger) atPeak(a *account) int64 {
	if a.since == l.peaks {
		return a.then
	}
	return a.now
}
