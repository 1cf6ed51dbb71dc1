package maths

import (
	"math"
	"testing"
)

func TestErfc(t *testing.T) {
	for _, x := range samples(-7, 26, 5000) {
		if got, want := erfc(x), math.Erfc(x); !agrees(got, want, 2e-15) {
			t.Fatalf("erfc(%v) = %v, want %v", x, got, want)
		}
	}
}

func TestGamma(t *testing.T) {
	for _, x := range samples(-170, 171, 5000) {
		if got, want := gamma(x), math.Gamma(x); !agrees(got, want, 1e-13) {
			t.Fatalf("gamma(%v) = %v, want %v", x, got, want)
		}
	}
	for n, factorial := 1.0, 1.0; n <= 23; n, factorial = n+1, factorial*n {
		if got := gamma(n); got != factorial {
			t.Errorf("gamma(%v) = %v, want %v", n, got, factorial)
		}
	}
}
