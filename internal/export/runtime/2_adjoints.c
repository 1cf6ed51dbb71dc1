// The tangent or adjoint of an array is zero past its end, and grows when it is written.
static inline ad_word ad_peek(const ad_array *d, int64_t i) { return i >= 0 && i < ad_len(d) ? ad_at(d, i) : (ad_word){0}; }

static ad_word *ad_grow_to(ad_run *run, ad_array **d, ad_contents contents, int64_t i) {
    if (i >= 0) return ad_own(run, d, contents, i < INT64_MAX ? i + 1 : i)->at + i;
    run->nowhere = (ad_word){0};
    return &run->nowhere;
}

// The place to write element i of an adjoint.
static inline ad_word *ad_entry(ad_run *run, ad_array **d, int64_t i) {
    return i >= 0 && i < ad_len(*d) && (*d)->references == 1 ? (*d)->at + i : ad_grow_to(run, d, AD_NUMBERS, i);
}

static inline ad_word *ad_row_entry(ad_run *run, ad_array **d, int64_t i) {
    return i >= 0 && i < ad_len(*d) && (*d)->references == 1 ? (*d)->at + i : ad_grow_to(run, d, AD_ROWS, i);
}

// Adds e, which it releases, to the adjoint *d.
static void ad_add(ad_run *run, ad_array **d, ad_array *e, ad_precision precision) {
    if (ad_len(*d) < ad_len(e)) { // go through the shorter
        ad_array *longer = e;
        e = *d;
        *d = longer;
    }
    for (int64_t i = 0; i < ad_len(e); i++) {
        ad_word *sum = ((*d)->references == 1 ? *d : ad_own(run, d, e->contents, 0))->at + i;
        if (e->contents == AD_ROWS) {
            ad_retain(e->at[i].row);
            ad_add(run, &sum->row, e->at[i].row, precision);
        } else if (precision == AD_F32) {
            sum->f32 += e->at[i].f32;
        } else {
            sum->f64 += e->at[i].f64;
        }
    }
    ad_release(run, e);
}

// The adjoint d, which it releases, as an array with the shape of like.
static ad_array *ad_fit(ad_run *run, ad_array *d, const ad_array *like) {
    if (like && like->contents == AD_NUMBERS && ad_len(d) == like->len) return d;
    ad_array *a = like ? ad_zeros(run, like->contents, like->len) : NULL;
    for (int64_t i = 0; i < ad_len(a); i++) {
        a->at[i] = ad_peek(d, i);
        if (a->contents == AD_ROWS) {
            ad_retain(a->at[i].row);
            a->at[i].row = ad_fit(run, a->at[i].row, like->at[i].row);
        }
    }
    ad_release(run, d);
    return a;
}
