// An element of an array, or an entry of a tape.
typedef union {
    double f64;
    float f32;
    int64_t i64;
    int32_t i32;
    bool flag;
    struct ad_array *row;
} ad_word;

typedef enum { AD_NUMBERS, AD_ROWS } ad_contents;

typedef enum { AD_F64, AD_F32 } ad_precision;

// An array is a value: a write copies it first, unless nobody else refers to it. NULL is the empty array.
typedef struct ad_array {
    struct ad_array *older, *newer; // all arrays are on one list, so that an error can free them
    int64_t references, len, capacity;
    ad_contents contents;
    ad_word at[];
} ad_array;

// All the state of one call.
typedef struct {
    ad_array *newest, *globals;
    long depth;      // of recursion
    ad_word nowhere; // takes a write to a negative index of an adjoint
    adrepl_status status;
    adrepl_error *error;
    jmp_buf escape;
} ad_run;

// Ends the call with an error.
static void ad_fail(ad_run *run, adrepl_status status, int line, const char *format, ...) {
    if (run->error) {
        va_list values;
        va_start(values, format);
        vsnprintf(run->error->message, sizeof run->error->message, format, values);
        va_end(values);
        run->error->line = line;
    }
    run->status = status;
    longjmp(run->escape, 1);
}

// The pointer is volatile so that the work is not inlined beside the setjmp.
static void ad_try(ad_run *run, void (*volatile work)(ad_run *, const void *), const void *arguments) {
    if (setjmp(run->escape) == 0) work(run, arguments);
}

static adrepl_status ad_call(void (*work)(ad_run *, const void *), const void *arguments, adrepl_error *error) {
    ad_run run = {.status = ADREPL_OK, .error = error};
    ad_try(&run, work, arguments);
    while (run.newest) {
        ad_array *older = run.newest->older;
        free(run.newest);
        run.newest = older;
    }
    return run.status;
}

static void ad_enter(ad_run *run, int line) {
    if (++run->depth > ADREPL_MAX_DEPTH)
        ad_fail(run, ADREPL_TOO_DEEP, line, "recursion too deep: more than %ld calls are under way", (long)ADREPL_MAX_DEPTH);
}

static void ad_out_of_memory(ad_run *run) { ad_fail(run, ADREPL_NO_MEMORY, 0, "out of memory"); }

// Makes the neighbours of a on the list point at these in its place.
static void ad_relink(ad_run *run, const ad_array *a, ad_array *from_older, ad_array *from_newer) {
    if (a->older) a->older->newer = from_older;
    *(a->newer ? &a->newer->older : &run->newest) = from_newer;
}

// Gives a, which may be NULL, room for this many elements.
static ad_array *ad_reserve(ad_run *run, ad_array *a, ad_contents contents, int64_t capacity) {
    bool is_new = !a, fits = capacity < INT64_C(1) << 40 && (uint64_t)capacity < SIZE_MAX / 2 / sizeof(ad_word);
    a = fits ? realloc(a, sizeof(ad_array) + (size_t)capacity * sizeof(ad_word)) : NULL;
    if (!a) ad_out_of_memory(run);
    if (is_new) {
        a->older = run->newest;
        a->newer = NULL;
        a->references = 1;
        a->len = 0;
        a->contents = contents;
    }
    a->capacity = capacity;
    ad_relink(run, a, a, a);
    return a;
}

static void ad_check_length(ad_run *run, int64_t len, int line) {
    if (len < 0) ad_fail(run, ADREPL_BAD_LENGTH, line, "an array cannot have the negative length %lld", (long long)len);
}

static ad_array *ad_zeros(ad_run *run, ad_contents contents, int64_t len) {
    ad_check_length(run, len, 0);
    if (len <= 0) return NULL;
    ad_array *a = ad_reserve(run, NULL, contents, len);
    memset(a->at, 0, (size_t)len * sizeof(ad_word));
    a->len = len;
    return a;
}

static inline int64_t ad_len(const ad_array *a) { return a ? a->len : 0; }

static inline void ad_retain(ad_array *a) {
    if (a) a->references++;
}

static void ad_release(ad_run *run, ad_array *a) {
    if (!a || --a->references > 0) return;
    for (int64_t i = 0; a->contents == AD_ROWS && i < a->len; i++) ad_release(run, a->at[i].row);
    ad_relink(run, a, a->newer, a->older);
    free(a);
}

static void ad_replace(ad_run *run, ad_array **place, ad_array *a) {
    ad_release(run, *place);
    *place = a;
}

static ad_array *ad_array_of(ad_run *run, ad_contents contents, int64_t len, const ad_word *elements) {
    ad_array *a = ad_zeros(run, contents, len);
    for (int64_t i = 0; i < len; i++) a->at[i] = elements[i];
    return a;
}

static ad_array *ad_fill(ad_run *run, ad_contents contents, int64_t len, ad_word element, int line) {
    ad_check_length(run, len, line);
    ad_array *a = ad_zeros(run, contents, len);
    for (int64_t i = 0; i < len; i++) a->at[i] = element;
    if (contents == AD_ROWS && element.row) element.row->references += len;
    return a;
}

// Makes *place an array that nobody else refers to, with zeros added up to this length.
static ad_array *ad_own(ad_run *run, ad_array **place, ad_contents contents, int64_t len) {
    ad_array *a = *place;
    if (a && a->references > 1) {
        a->references--;
        a = ad_array_of(run, contents, a->len, a->at);
        for (int64_t i = 0; contents == AD_ROWS && i < ad_len(a); i++) ad_retain(a->at[i].row);
    }
    if (len > (a ? a->capacity : 0)) a = ad_reserve(run, a, contents, len > 2 * ad_len(a) ? len : 2 * ad_len(a));
    if (a && len > a->len) {
        memset(a->at + a->len, 0, (size_t)(len - a->len) * sizeof(ad_word));
        a->len = len;
    }
    return *place = a;
}

static inline void ad_check_index(ad_run *run, const ad_array *a, int64_t i, int line) {
    if (i < 0 || i >= ad_len(a))
        ad_fail(run, ADREPL_BAD_INDEX, line, "index %lld is out of range for an array of length %lld", (long long)i, (long long)ad_len(a));
}

// Element i, which adrepl has proved to be in range. As a subscript it would draw warnings in code that never runs.
static inline ad_word ad_at(const ad_array *a, int64_t i) { return *(a->at + i); }

static inline ad_word ad_get(ad_run *run, const ad_array *a, int64_t i, int line) {
    ad_check_index(run, a, i, line);
    return ad_at(a, i);
}

// The place to write element i.
static inline ad_word *ad_element(ad_run *run, ad_array **a, int64_t i, int line) {
    ad_check_index(run, *a, i, line);
    return ((*a)->references == 1 ? *a : ad_own(run, a, (*a)->contents, 0))->at + i;
}

// The place to write one more element.
static inline ad_word *ad_append(ad_run *run, ad_array **place, ad_contents contents) {
    ad_array *a = *place;
    if (a && a->references == 1 && a->len < a->capacity) return a->at + a->len++;
    a = ad_own(run, place, contents, ad_len(a) + 1);
    return a->at + a->len - 1;
}

static void ad_drop_last(ad_run *run, ad_array **place) {
    if (ad_len(*place) == 0) return;
    ad_array *a = ad_own(run, place, (*place)->contents, 0);
    a->len--;
    if (a->contents == AD_ROWS) ad_release(run, a->at[a->len].row);
}

static void ad_same_shape(ad_run *run, const ad_array *a, const ad_array *b, int line, const char *format) {
    if (ad_len(a) != ad_len(b)) ad_fail(run, ADREPL_BAD_LENGTH, line, format, (long long)ad_len(a), (long long)ad_len(b));
    for (int64_t i = 0; i < ad_len(a) && a->contents == AD_ROWS; i++) ad_same_shape(run, a->at[i].row, b->at[i].row, line, format);
}

// A tape holds its entries in its one row, so that it stays where it is while they grow.
static ad_array *ad_new_tape(ad_run *run) { return ad_zeros(run, AD_ROWS, 1); }

static inline ad_word *ad_push(ad_run *run, ad_array *tape) { return ad_append(run, &tape->at[0].row, AD_NUMBERS); }

static inline ad_word ad_pop(ad_array *tape) {
    ad_array *entries = tape->at[0].row;
    return entries->at[--entries->len];
}

// Builds a global from words that have the length of each array before its elements.
static ad_array *ad_load(ad_run *run, int depth, const ad_word **words) {
    ad_array *a = ad_zeros(run, depth > 1 ? AD_ROWS : AD_NUMBERS, (*words)++->i64);
    for (int64_t i = 0; i < ad_len(a); i++) {
        if (depth > 1) a->at[i].row = ad_load(run, depth - 1, words);
        else a->at[i] = *(*words)++;
    }
    return a;
}

// Memory for a result, which the caller will own.
static void *ad_hand_over(ad_run *run, int64_t len, size_t size) {
    void *memory = len > 0 ? calloc((size_t)len, size) : NULL;
    if (len > 0 && !memory) ad_out_of_memory(run);
    return memory;
}
