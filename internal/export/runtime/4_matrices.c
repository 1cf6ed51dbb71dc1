// A matrix of doubles in one block, for the routines that work on a whole one.
typedef struct {
    ad_array *block;
    int64_t rows, columns;
} ad_matrix;

static inline double *ad_cell(ad_matrix m, int64_t i, int64_t j) { return &m.block->at[i * m.columns + j].f64; }

static ad_matrix ad_new_matrix(ad_run *run, int64_t rows, int64_t columns) {
    if (rows < 0) rows = 0;
    if (columns < 0) columns = 0;
    if ((double)rows * (double)columns > 0x1p40) ad_out_of_memory(run);
    return (ad_matrix){ad_zeros(run, AD_NUMBERS, rows * columns + 1), rows, columns};
}

// Copies a, or its transpose, with zeros where it has no element.
static ad_matrix ad_to_matrix(ad_run *run, const ad_array *a, bool transposed, int64_t rows, int64_t columns, ad_precision precision) {
    ad_matrix m = ad_new_matrix(run, rows, columns);
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t j = 0; j < columns; j++) {
            ad_word x = transposed ? ad_peek(ad_peek(a, j).row, i) : ad_peek(ad_peek(a, i).row, j);
            *ad_cell(m, i, j) = precision == AD_F32 ? (double)x.f32 : x.f64;
        }
    }
    return m;
}

// Copies m, or its transpose, and releases it.
static ad_array *ad_from_matrix(ad_run *run, ad_matrix m, bool transposed, ad_precision precision) {
    ad_array *a = ad_zeros(run, AD_ROWS, transposed ? m.columns : m.rows);
    for (int64_t i = 0; i < ad_len(a); i++) {
        ad_array *row = a->at[i].row = ad_zeros(run, AD_NUMBERS, transposed ? m.rows : m.columns);
        for (int64_t j = 0; j < ad_len(row); j++) {
            double x = transposed ? *ad_cell(m, j, i) : *ad_cell(m, i, j);
            if (precision == AD_F32) row->at[j].f32 = (float)x;
            else row->at[j].f64 = x;
        }
    }
    ad_release(run, m.block);
    return a;
}

// The product of an m by k matrix and a k by n one, each of which may be read transposed.
static ad_array *ad_matmul(ad_run *run, const ad_array *a, bool flip_a, const ad_array *b, bool flip_b,
                           int64_t m, int64_t k, int64_t n, ad_precision precision) {
    ad_matrix x = ad_to_matrix(run, a, flip_a, m, k, precision), y = ad_to_matrix(run, b, flip_b, k, n, precision);
    ad_matrix z = ad_new_matrix(run, m, n);
    for (int64_t i = 0; i < m; i++) {
        for (int64_t p = 0; p < k; p++) {
            double factor = *ad_cell(x, i, p);
            for (int64_t j = 0; j < n; j++) *ad_cell(z, i, j) += factor * *ad_cell(y, p, j);
        }
    }
    ad_release(run, x.block);
    ad_release(run, y.block);
    return ad_from_matrix(run, z, false, precision);
}

static ad_array *ad_sparse_matmul(ad_run *run, const ad_array *a, bool flip_a, const ad_array *b, bool flip_b,
                                  int64_t m, int64_t k, int64_t n, ad_precision precision) {
    return a && b ? ad_matmul(run, a, flip_a, b, flip_b, m, k, n, precision) : NULL;
}

static ad_matrix ad_identity(ad_run *run, int64_t rows, int64_t columns) {
    ad_matrix m = ad_new_matrix(run, rows, columns);
    for (int64_t i = 0; i < rows && i < columns; i++) *ad_cell(m, i, i) = 1.0;
    return m;
}

// Divides m by a power of two near its largest element, so that no square overflows, and gives that.
// It gives NaN unless m is finite.
static double ad_normalise(ad_matrix m) {
    double largest = 0.0;
    for (int64_t i = 0; i < m.block->len; i++) largest = ad_max(largest, fabs(m.block->at[i].f64));
    double scale = !isfinite(largest) ? NAN : largest > 0.0 ? ldexp(1.0, ilogb(largest)) : 1.0;
    for (int64_t i = 0; i < m.block->len; i++) m.block->at[i].f64 /= scale;
    return scale;
}

static void ad_scale(ad_matrix m, double factor) {
    for (int64_t i = 0; i < m.block->len; i++) m.block->at[i].f64 *= factor;
}

// The dot product of column j of a and column k of b, from a row on.
static double ad_column_dot(ad_matrix a, int64_t j, ad_matrix b, int64_t k, int64_t from) {
    double total = 0.0;
    for (int64_t i = from; i < a.rows; i++) total += *ad_cell(a, i, j) * *ad_cell(b, i, k);
    return total;
}

static void ad_negate_column(ad_matrix m, int64_t j) {
    for (int64_t i = 0; i < m.rows; i++) *ad_cell(m, i, j) = 0.0 - *ad_cell(m, i, j);
}

// Reflects m in the plane whose unit normal is column j of normals.
static void ad_reflect(ad_matrix m, ad_matrix normals, int64_t j) {
    for (int64_t k = j; k < m.columns; k++) {
        double along = 2.0 * ad_column_dot(normals, j, m, k, j);
        for (int64_t i = j; i < m.rows; i++) *ad_cell(m, i, k) -= along * *ad_cell(normals, i, j);
    }
}

// Householder's QR. It gives q, and leaves in a the upper triangular r, whose diagonal is not negative.
static ad_matrix ad_householder(ad_run *run, ad_matrix *a) {
    int64_t k = a->rows < a->columns ? a->rows : a->columns;
    ad_matrix normals = ad_new_matrix(run, a->rows, k), q = ad_identity(run, a->rows, k);
    for (int64_t j = 0; j < k; j++) {
        for (int64_t i = j; i < a->rows; i++) *ad_cell(normals, i, j) = *ad_cell(*a, i, j);
        *ad_cell(normals, j, j) += copysign(sqrt(ad_column_dot(*a, j, *a, j, j)), *ad_cell(*a, j, j));
        double size = sqrt(ad_column_dot(normals, j, normals, j, j));
        for (int64_t i = j; i < a->rows; i++) *ad_cell(normals, i, j) = size > 0x1p-500 ? *ad_cell(normals, i, j) / size : 0.0;
        ad_reflect(*a, normals, j);
        for (int64_t i = j + 1; i < a->rows; i++) *ad_cell(*a, i, j) = 0.0;
    }
    for (int64_t j = k - 1; j >= 0; j--) ad_reflect(q, normals, j);
    for (int64_t j = 0; j < k; j++) {
        if (!(*ad_cell(*a, j, j) < 0.0)) continue;
        ad_negate_column(q, j);
        for (int64_t p = j; p < a->columns; p++) *ad_cell(*a, j, p) = 0.0 - *ad_cell(*a, j, p);
    }
    a->rows = k;
    ad_release(run, normals.block);
    return q;
}

static void ad_qr(ad_run *run, const ad_array *a, ad_precision precision, ad_array **q_out, ad_array **r_out) {
    ad_matrix r = ad_to_matrix(run, a, false, ad_len(a), ad_len(ad_peek(a, 0).row), precision);
    double scale = ad_normalise(r);
    ad_matrix q = ad_householder(run, &r);
    ad_scale(r, scale);
    ad_scale(q, scale / scale);
    *q_out = ad_from_matrix(run, q, false, precision);
    *r_out = ad_from_matrix(run, r, false, precision);
}

// The tangent of Jacobi's rotation, which makes the symmetric matrix [[pp, pq], [pq, qq]] diagonal.
static double ad_jacobi_tangent(double pp, double pq, double qq) {
    double cotangent = (qq - pp) / (2.0 * pq);
    return copysign(1.0, cotangent) / (fabs(cotangent) + hypot(1.0, cotangent));
}

// Rotates columns p and q of m, or else those rows.
static void ad_rotate(ad_matrix m, bool rows, int64_t p, int64_t q, double tangent) {
    double c = 1.0 / hypot(1.0, tangent), s = c * tangent;
    for (int64_t i = 0; i < (rows ? m.columns : m.rows); i++) {
        double *x = rows ? ad_cell(m, p, i) : ad_cell(m, i, p), *y = rows ? ad_cell(m, q, i) : ad_cell(m, i, q), old = *x;
        *x = c * old - s * *y;
        *y = s * old + c * *y;
    }
}

static void ad_swap_columns(ad_matrix m, int64_t p, int64_t q) {
    for (int64_t i = 0; i < m.rows; i++) {
        double old = *ad_cell(m, i, p);
        *ad_cell(m, i, p) = *ad_cell(m, i, q);
        *ad_cell(m, i, q) = old;
    }
}

// Sorts the one row of keys, upwards if direction is 1, and the columns of a and b with it.
static void ad_sort_columns(ad_matrix keys, double direction, ad_matrix a, ad_matrix b) {
    for (int64_t p = 1; p < keys.columns; p++) {
        for (int64_t q = p; q > 0 && direction * *ad_cell(keys, 0, q) < direction * *ad_cell(keys, 0, q - 1); q--) {
            ad_swap_columns(keys, q, q - 1);
            ad_swap_columns(a, q, q - 1);
            ad_swap_columns(b, q, q - 1);
        }
    }
}

// Chooses the sign of each column of a as adrepl does, and changes those of b with it.
static void ad_settle_signs(ad_matrix a, ad_matrix b) {
    for (int64_t j = 0; j < a.columns; j++) {
        double lean = 0.0;
        for (int64_t i = 0; i < a.rows; i++) lean += *ad_cell(a, i, j) / ((double)i + 3.141592653589793);
        if (!(lean < 0.0)) continue;
        ad_negate_column(a, j);
        ad_negate_column(b, j);
    }
}

// The one row of m, which it releases.
static ad_array *ad_from_row(ad_run *run, ad_matrix m, ad_precision precision) {
    ad_array *rows = ad_from_matrix(run, m, false, precision), *row = ad_peek(rows, 0).row;
    ad_retain(row);
    ad_release(run, rows);
    return row;
}

// Jacobi's method: rotations until nothing is left off the diagonal.
static void ad_eigh(ad_run *run, const ad_array *a, ad_precision precision, ad_array **values_out, ad_array **vectors_out) {
    int64_t n = ad_len(a);
    ad_matrix m = ad_to_matrix(run, a, false, n, n, precision), vectors = ad_identity(run, n, n), values = ad_new_matrix(run, 1, n);
    double scale = ad_normalise(m);
    for (int sweep = 0, turned = 1; turned && sweep < 100; sweep++) {
        turned = 0;
        for (int64_t p = 0; p < n; p++) {
            for (int64_t q = p + 1; q < n; q++) {
                if (!(fabs(*ad_cell(m, p, q)) > 0x1p-70)) continue;
                double tangent = ad_jacobi_tangent(*ad_cell(m, p, p), *ad_cell(m, p, q), *ad_cell(m, q, q));
                ad_rotate(m, false, p, q, tangent);
                ad_rotate(m, true, p, q, tangent);
                ad_rotate(vectors, false, p, q, tangent);
                *ad_cell(m, p, q) = *ad_cell(m, q, p) = 0.0;
                turned = 1;
            }
        }
    }
    for (int64_t j = 0; j < n; j++) *ad_cell(values, 0, j) = scale * *ad_cell(m, j, j);
    ad_sort_columns(values, 1.0, vectors, m);
    ad_settle_signs(vectors, m);
    ad_scale(vectors, scale / scale);
    ad_release(run, m.block);
    *values_out = ad_from_row(run, values, precision);
    *vectors_out = ad_from_matrix(run, vectors, false, precision);
}

// Hestenes's method: rotations until the columns are orthogonal. A wide matrix is transposed first.
static void ad_svd(ad_run *run, const ad_array *a, ad_precision precision, ad_array **u_out, ad_array **s_out, ad_array **vt_out) {
    int64_t rows = ad_len(a), columns = ad_len(ad_peek(a, 0).row), k = rows < columns ? rows : columns;
    bool wide = rows < columns;
    ad_matrix m = ad_to_matrix(run, a, wide, wide ? columns : rows, k, precision), right = ad_identity(run, k, k), s = ad_new_matrix(run, 1, k);
    double scale = ad_normalise(m);
    for (int sweep = 0, turned = 1; turned && sweep < 100; sweep++) {
        turned = 0;
        for (int64_t p = 0; p < k; p++) {
            for (int64_t q = p + 1; q < k; q++) {
                double pp = ad_column_dot(m, p, m, p, 0), pq = ad_column_dot(m, p, m, q, 0), qq = ad_column_dot(m, q, m, q, 0);
                if (!(fabs(pq) > 0x1p-50 * sqrt(pp * qq))) continue;
                ad_rotate(m, false, p, q, ad_jacobi_tangent(pp, pq, qq));
                ad_rotate(right, false, p, q, ad_jacobi_tangent(pp, pq, qq));
                turned = 1;
            }
        }
    }
    for (int64_t j = 0; j < k; j++) *ad_cell(s, 0, j) = scale * sqrt(ad_column_dot(m, j, m, j, 0));
    ad_sort_columns(s, -1.0, m, right);
    ad_matrix left = ad_householder(run, &m), u = wide ? right : left, v = wide ? left : right; // orthonormal even where s is 0
    ad_settle_signs(u, v);
    ad_scale(u, scale / scale);
    ad_scale(v, scale / scale);
    ad_release(run, m.block);
    *u_out = ad_from_matrix(run, u, false, precision);
    *s_out = ad_from_row(run, s, precision);
    *vt_out = ad_from_matrix(run, v, true, precision);
}
