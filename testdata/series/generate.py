"""Writes values.txt, for series_test.go: the Taylor coefficients of each built-in, from mpmath.

Run it in this folder: python3 generate.py > values.txt
A line is a function of x, a point, and the coefficients there up to one past the order that is tested.
"""
from collections.abc import Callable

import mpmath as mp

ORDER = 21
Function = Callable[[mp.mpf], mp.mpf]
LINE, UNIT, POSITIVE = [0.0, 0.3, -1.7, 6.0], [0.0, 0.3, -0.9], [0.01, 0.7, 30.0]

FUNCTIONS: dict[str, tuple[Function, list[float]]] = {
    "sin(x)": (mp.sin, LINE),
    "cos(x)": (mp.cos, LINE),
    "tan(x)": (mp.tan, LINE),
    "asin(x)": (mp.asin, UNIT),
    "acos(x)": (mp.acos, UNIT),
    "atan(x)": (mp.atan, LINE),
    "sinh(x)": (mp.sinh, LINE),
    "cosh(x)": (mp.cosh, LINE),
    "tanh(x)": (mp.tanh, [*LINE, 25.0]),
    "asinh(x)": (mp.asinh, LINE),
    "acosh(x)": (mp.acosh, [1.01, 2.0, 30.0]),
    "atanh(x)": (mp.atanh, UNIT),
    "exp(x)": (mp.exp, LINE),
    "expm1(x)": (mp.expm1, [*LINE, -30.0]),
    "log(x)": (mp.log, POSITIVE),
    "log2(x)": (lambda x: mp.log(x, 2), POSITIVE),
    "log10(x)": (mp.log10, POSITIVE),
    "log1p(x)": (mp.log1p, [0.0, -0.9, 30.0]),
    "sqrt(x)": (mp.sqrt, POSITIVE),
    "cbrt(x)": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), [*POSITIVE, -2.0]),
    "erf(x)": (mp.erf, LINE),
    "erfc(x)": (mp.erfc, LINE),
    "gamma(x)": (mp.gamma, [0.3, 2.5, -1.4]),
    "lgamma(x)": (lambda x: mp.log(abs(mp.gamma(x))), [0.3, 2.5, 30.0, -1.4]),
    "digamma(x)": (mp.digamma, [0.3, 2.5, 30.0, -1.4]),
    "sigmoid(x)": (mp.sigmoid, [*LINE, 40.0, -40.0]),
    "softplus(x)": (lambda x: mp.log1p(mp.exp(x)), [*LINE, 40.0, -40.0]),
    "abs(x)": (abs, [0.3, -1.7]),
    "relu(x)": (lambda x: max(x, 0), [0.3, -1.7]),
    "x - floor(x) + ceil(x) * round(x) * sign(x)": (lambda x: x + 1, [1.25]),
    "min(x, 1.0) * max(x, -1.0) * clamp(x, 0.0, 0.125)": (lambda x: x * x / 8, [0.3]),
    "(x * x) % x": (lambda x: x * x - 2 * x, [2.5]),
    "x ** 7": (lambda x: x**7, [0.0, 0.001, -1.7]),
    "x ** -3": (lambda x: x**-3, [0.01, -1.7]),
    "x ** 3.0": (lambda x: x**3, [0.0, 0.001, -1.7]),
    "x ** 2.5": (lambda x: x**2.5, POSITIVE),
    "x ** -1.5": (lambda x: x**-1.5, POSITIVE),
    "2.0 ** x": (lambda x: 2**x, LINE),
    "x ** x": (lambda x: x**x, [0.7, 2.0, 3.5]),
    "hypot(x, 2.0)": (lambda x: mp.hypot(x, 2), LINE),
    "hypot(x, 1.0 - x * x)": (lambda x: mp.hypot(x, 1 - x * x), LINE),
    "atan2(x, -2.0)": (lambda x: mp.atan2(x, -2), [0.3, -1.7]),
    "atan2(2.0 - x * x, x)": (lambda x: mp.atan2(2 - x * x, x), [0.0, 0.3, 6.0]),
    "norm([x, 1.0, x * x])": (lambda x: mp.sqrt(x**2 + 1 + x**4), LINE),
    "logsumexp([x, 1.0, -2.0 * x])": (lambda x: mp.log(mp.exp(x) + mp.e + mp.exp(-2 * x)), LINE),
    "softmax([x, 1.0, -2.0 * x])[0]": (lambda x: mp.exp(x) / (mp.exp(x) + mp.e + mp.exp(-2 * x)), LINE),
    "det(m(x))": (lambda x: mp.det(m(x)), [0.3]),
    "logdet(m(x))": (lambda x: mp.log(mp.det(m(x))), [0.3]),
    "inv(m(x))[0][2]": (lambda x: (m(x) ** -1)[0, 2], [0.3]),
    "solve(m(x), [x, 1.0, 2.0])[1]": (lambda x: mp.lu_solve(m(x), [x, 1, 2])[1], [0.3]),
    "cholesky(m(x))[2][1]": (lambda x: mp.cholesky(m(x))[2, 1], [0.3]),
    "solve_lower(m(x), [x, 1.0, 2.0])[1]": (lambda x: (1 - x * x / (4 + x)) / 3, [0.3]),
    "solve_upper(m(x), [x, 1.0, 2.0])[1]": (lambda x: (1 - 2 * x * x / (1 + x * x)) / 3, [0.3]),
    "eigh(m(x)).0[1]": (lambda x: mp.eigsy(m(x))[0][1], [0.3]),
    "eigh(m(x)).1[0][1] ** 2": (lambda x: mp.eigsy(m(x))[1][0, 1] ** 2, [0.3]),
    "qr(m(x)).1[1][2] ** 2": (lambda x: mp.qr(m(x))[1][1, 2] ** 2, [0.3]),
    "svd(m(x)[0..2]).1[1]": (lambda x: mp.svd_r(m(x)[0:2, :], compute_uv=False)[1], [0.3]),
}


def m(x: mp.mpf) -> mp.matrix:
    """The matrix that series_test.go defines under this name."""
    return mp.matrix([[4 + x, x, 0.5], [x, 3, x * x], [0.5, x * x, 1 + x * x]])


def main() -> None:
    mp.mp.dps = 50
    for text, (f, points) in FUNCTIONS.items():
        for x in points:
            series = [0.0 if abs(c) < 1e-45 else float(c) for c in mp.taylor(f, mp.mpf(x), ORDER, chop=False)]
            print(text, x, " ".join(map(repr, series)), sep=" | ")


main()
