// The ChaCha8Rand generator, which gives the numbers of adrepl for a seed. It makes 16 blocks
// of ChaCha8 at a time, interleaved in fours, and keeps the last 8 words of those as its next key.
typedef struct {
    uint32_t words[256];
    int next;
} ad_random;

enum { AD_KEY_START = 248 };

static void ad_mix(uint32_t *x, int sum, int term, int rotated, int bits) {
    x[sum] += x[term];
    x[rotated] ^= x[sum];
    x[rotated] = x[rotated] << bits | x[rotated] >> (32 - bits);
}

static void ad_refill(ad_random *random) {
    uint32_t start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}, x[16];
    memcpy(start + 4, random->words + AD_KEY_START, 8 * sizeof *start);
    for (int block = 0; block < 16; block++) {
        start[12] = (uint32_t)block;
        memcpy(x, start, sizeof x);
        for (int quarter = 0; quarter < 32; quarter++) {
            int a = quarter % 4, slant = quarter / 4 % 2; // columns and diagonals take turns
            int b = 4 + (a + slant) % 4, c = 8 + (a + 2 * slant) % 4, d = 12 + (a + 3 * slant) % 4;
            ad_mix(x, a, b, d, 16);
            ad_mix(x, c, d, b, 12);
            ad_mix(x, a, b, d, 8);
            ad_mix(x, c, d, b, 7);
        }
        for (int i = 0; i < 16; i++) random->words[block / 4 * 64 + 4 * i + block % 4] = x[i] + (i >= 4 && i < 12 ? start[i] : 0);
    }
    random->next = 0;
}

// The key is the seed, and then the name of the built-in.
static ad_random ad_seeded(int64_t seed, const char *name) {
    ad_random random = {.next = AD_KEY_START};
    uint32_t *key = random.words + AD_KEY_START;
    key[0] = (uint32_t)seed;
    key[1] = (uint32_t)((uint64_t)seed >> 32);
    for (int i = 0; name[i]; i++) key[2 + i / 4] |= (uint32_t)name[i] << 8 * (i % 4);
    return random;
}

static uint64_t ad_bits(ad_random *random) {
    if (random->next == AD_KEY_START) ad_refill(random);
    random->next += 2;
    return random->words[random->next - 2] | (uint64_t)random->words[random->next - 1] << 32;
}

static double ad_uniform(ad_random *random) { return (double)(ad_bits(random) >> 11) * 0x1p-53; }

// Marsaglia's polar method.
static double ad_normal(ad_random *random) {
    for (;;) {
        double x = 2.0 * ad_uniform(random) - 1.0, y = 2.0 * ad_uniform(random) - 1.0, r = x * x + y * y;
        if (r > 0.0 && r < 1.0) return x * sqrt(-2.0 * log(r) / r);
    }
}

// Passes over the few words that would favour the low numbers.
static int64_t ad_below(ad_random *random, uint64_t bound) {
    for (;;) {
        uint64_t word = ad_bits(random);
        if (word >= (0 - bound) % bound) return (int64_t)(word % bound);
    }
}

static ad_array *ad_draw(ad_run *run, ad_random *random, double (*next)(ad_random *), int depth, const int64_t *lengths, int line) {
    for (int i = 0; i < depth; i++) ad_check_length(run, lengths[i], line);
    ad_array *a = ad_zeros(run, depth > 1 ? AD_ROWS : AD_NUMBERS, lengths[0]);
    for (int64_t i = 0; i < ad_len(a); i++) {
        if (depth > 1) a->at[i].row = ad_draw(run, random, next, depth - 1, lengths + 1, line);
        else a->at[i].f64 = next(random);
    }
    return a;
}

static ad_array *ad_rand(ad_run *run, int64_t seed, int depth, const int64_t *lengths, int line) {
    ad_random random = ad_seeded(seed, "rand");
    return ad_draw(run, &random, ad_uniform, depth, lengths, line);
}

static ad_array *ad_randn(ad_run *run, int64_t seed, int depth, const int64_t *lengths, int line) {
    ad_random random = ad_seeded(seed, "randn");
    return ad_draw(run, &random, ad_normal, depth, lengths, line);
}

static ad_array *ad_randint(ad_run *run, int64_t seed, int64_t len, int64_t bound, int line) {
    if (bound <= 0) ad_fail(run, ADREPL_ASSERTION, line, "the bound of randint must be positive, not %lld", (long long)bound);
    ad_random random = ad_seeded(seed, "randint");
    ad_array *a = ad_fill(run, AD_NUMBERS, len, (ad_word){0}, line);
    for (int64_t i = 0; i < len; i++) a->at[i].i64 = ad_below(&random, (uint64_t)bound);
    return a;
}

// The shuffle of Fisher and Yates.
static ad_array *ad_permutation(ad_run *run, int64_t seed, int64_t len, int line) {
    ad_random random = ad_seeded(seed, "permutation");
    ad_array *a = ad_fill(run, AD_NUMBERS, len, (ad_word){0}, line);
    for (int64_t i = 0; i < len; i++) {
        int64_t other = ad_below(&random, (uint64_t)i + 1);
        a->at[i].i64 = a->at[other].i64;
        a->at[other].i64 = i;
    }
    return a;
}
