package memlimit

import "testing"

func TestSharesFitTheirCap(t *testing.T) {
	if s := share(Unlimited, Unlimited); s != (Shares{Unlimited, Unlimited, Unlimited, Unlimited}) {
		t.Errorf("with no cap: %+v", s)
	}
	const limit = 1_000_000_000
	if s := share(limit, Unlimited); 3*s.Reserved+s.Go > limit || s.Arrays >= s.Reserved || s.Compiler >= s.Go {
		t.Errorf("with few addresses: %+v", s)
	}
	if s := share(Unlimited, limit); s.Arrays+s.Go > limit || s.Reserved != Unlimited {
		t.Errorf("in a container: %+v", s)
	}
	if s := share(-5, 0); s.Arrays <= 0 {
		t.Errorf("with nothing left: %+v", s)
	}
}
