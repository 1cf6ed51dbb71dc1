package ad_test

import (
	"strings"
	"testing"

	"github.com/adrepl/adrepl/ad"
)

func TestRunawayOrderIsRefused(t *testing.T) {
	const order = 30
	f := lower(t, "fn f(x: f64) -> f64 { sin(x) * exp(x * x) / (1.0 + x) }\n"+
		strings.Repeat("grad(", order)+"f"+strings.Repeat(")", order)+"(0.3)")
	if _, err := ad.Expand(t.Context(), f, ad.Options{}); err == nil || !strings.Contains(err.Error(), "too high") {
		t.Errorf("got %v, want the order refused", err)
	}
}
