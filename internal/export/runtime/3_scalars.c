// Integers wrap around, which C promises only for unsigned ones.
static inline int64_t ad_wrapping_add(int64_t x, int64_t y) { return (int64_t)((uint64_t)x + (uint64_t)y); }

static inline int64_t ad_wrapping_sub(int64_t x, int64_t y) { return (int64_t)((uint64_t)x - (uint64_t)y); }

static inline int64_t ad_wrapping_mul(int64_t x, int64_t y) { return (int64_t)((uint64_t)x * (uint64_t)y); }

static inline int64_t ad_wrapping_shl(int64_t x, int64_t n) { return (int64_t)((uint64_t)x << n); }

static inline int64_t ad_div(ad_run *run, int64_t x, int64_t y, int line) {
    if (y == 0) ad_fail(run, ADREPL_DIVISION_BY_ZERO, line, "integer division by zero");
    return y == -1 ? ad_wrapping_sub(0, x) : x / y;
}

static inline int64_t ad_rem(ad_run *run, int64_t x, int64_t y, int line) {
    if (y == 0) ad_fail(run, ADREPL_DIVISION_BY_ZERO, line, "remainder of an integer division by zero");
    return y == -1 ? 0 : x % y;
}

static inline int ad_order(int64_t x, int64_t y) { return (x > y) - (x < y); }

// A float too large for the integer gives the nearest, and NaN gives 0.
static inline int64_t ad_to_i64(double x) { return isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : (int64_t)x; }

static inline int32_t ad_to_i32(double x) { return isnan(x) ? 0 : x >= INT32_MAX ? INT32_MAX : x <= INT32_MIN ? INT32_MIN : (int32_t)x; }

// Unlike fmin, this passes a NaN on, and puts -0 below +0.
static inline double ad_min(double x, double y) { return isnan(x) || x < y || (x == y && signbit(x)) ? x : y; }

// Unlike fmax, this passes a NaN on, and puts -0 below +0.
static inline double ad_max(double x, double y) { return isnan(x) || x > y || (x == y && !signbit(x)) ? x : y; }

// Derivative n + 1 of lgamma at x > 0: steps of its recurrence, and then its asymptotic series.
static double ad_positive_polygamma(double n, double x) {
    static const double bernoulli[] = {1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510};
    double total = 0.0;
    for (; x < 20.0 + 2.0 * fmin(n, 200.0); x++) total += pow(x, -n - 1.0);
    double term = pow(x, -n - 2.0) * (n + 1.0) / 2.0;
    total += (n == 0.0 ? -log(x) : pow(x, -n) / n) + pow(x, -n - 1.0) / 2.0;
    for (int k = 2; k <= 16; k += 2) {
        total += bernoulli[k / 2 - 1] * term;
        term *= (n + k) * (n + k + 1.0) / ((k + 1.0) * (k + 2.0) * x * x);
    }
    return -pow(-1.0, n) * tgamma(n + 1.0) * total;
}

static double ad_polygamma(double n, double x) {
    if (!(n >= 0.0) || isnan(x)) return NAN;
    if (x > 0.0) return ad_positive_polygamma(n, x);
    if (x == floor(x)) return fmod(n, 2.0) == 1.0 && isfinite(x) ? HUGE_VAL : NAN;
    // The terms left of zero are those of two sums that run to the right.
    double left = ad_positive_polygamma(n, 1.0 - x) - ad_positive_polygamma(n, ceil(x) - x);
    return ad_positive_polygamma(n, x - floor(x)) + pow(-1.0, n) * left;
}
