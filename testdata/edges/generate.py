"""Writes values.txt, for edges_test.go: each built-in's value, gradient and Hessian
at tiny, huge and boundary arguments, from central differences in mpmath.

Run it in this folder: python3 generate.py > values.txt
"""
import struct

import mpmath as mp


def rounded(x, kind):
    return struct.unpack("f", struct.pack("f", x))[0] if kind == "f32" else float(x)


def arguments(kind):
    """The ranges of arguments, which depend on where the type ends."""
    wide = kind == "f64"
    eps = 2.0**-52 if wide else 2.0**-23
    tiny = [1e-300, 1e-150, 1e-100, 1e-17, 1e-8] if wide else [1e-37, 1e-18, 1e-12, 1e-8, 1e-4]
    huge = [1e8, 1e17, 1e100, 1e150, 1e200, 1.7e308] if wide else [1e4, 1e8, 1e12, 1e18, 1e25, 3e38]
    steep = [3.0, 10.0, 20.0, 40.0] + ([300.0, 700.0] if wide else [80.0])
    small, large = (1e-200, 1e200) if wide else (1e-24, 1e24)
    below_one, above_one = [1 - eps / 2, 1 - eps**0.5], [1 + eps, 1 + eps**0.5]

    def both(xs):
        return [sign * x for x in xs for sign in (1, -1)]

    positive = tiny + [0.3, 1.0, 2.5] + huge
    unit = [0.0] + both(tiny + [0.3] + below_one)
    line = [0.0] + both(tiny + [0.3, 1.0] + steep + huge)
    growing = [0.0] + both(tiny + [0.3] + steep)
    poles = tiny[1:] + [0.3, 1.0, 2.0, 11.5, 30.0, -0.3, -7.25, -1e-4, -1 - eps, -3 + 2 * eps]
    plane = [(3.0, -4.0), (0.0, 2.0), (-2.0, 0.0), (1.0, 1e-10), (-1e10, 1.0), (3 * large, 4 * large), (3 * small, -4 * small), (large, 1.0), (small, 1.0)]
    scores = [(0.3, -1.0, 2.0), (0.0, 0.0, 0.0), (40.0, 0.0, -1.0), (0.0, -40.0, -41.0), (-40.0, 0.0, 1.0), (1000.0, 990.0, 970.0), (-1000.0, -1001.0, -1030.0)]
    powers = [(2.5, 1.5), (1.0, 7.0), (3.0, 0.0), (3.0, 1.0), (1 + eps, 1000.0), (1e-8, 2.0), (1e8, -2.5), (tiny[2], 0.5), (huge[2], 0.5), (huge[2], 1e-3), (2.0, tiny[3])]
    samples = [(1.0, 2.0, 6.0), (1e6, 1e6 + 1, 1e6 + 5), (tiny[1], 5 * tiny[1], -tiny[1]), (huge[3], -huge[3], 5 * huge[3])]
    scaled = [(3 * scale, scale) for scale in (1.0, tiny[2], huge[2])]
    spread = scaled + [(3 * small, small), (3 * large, large)]
    apart = [(small, -large, large), (-tiny[0], tiny[0], huge[-1]), (huge[-1], -tiny[0], tiny[0])]
    return {
        "sin": (mp.sin, line),
        "cos": (mp.cos, line),
        "tan": (mp.tan, line + [1.5707963267948966]),
        "asin": (mp.asin, unit),
        "acos": (mp.acos, unit),
        "atan": (mp.atan, line),
        "sinh": (mp.sinh, growing),
        "cosh": (mp.cosh, growing),
        "tanh": (mp.tanh, line),
        "asinh": (mp.asinh, line),
        "acosh": (mp.acosh, above_one + [2.5] + huge),
        "atanh": (mp.atanh, unit),
        "exp": (mp.exp, growing),
        "expm1": (mp.expm1, growing),
        "log": (mp.log, positive + below_one),
        "log2": (lambda x: mp.log(x, 2), positive + below_one),
        "log10": (mp.log10, positive + below_one),
        "log1p": (mp.log1p, unit + huge),
        "sqrt": (mp.sqrt, positive),
        "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), both(positive)),
        "erf": (mp.erf, [0.0] + both(tiny + [0.3, 1.0, 3.0, 6.0, 9.0, 26.0])),
        "erfc": (mp.erfc, [0.0] + both(tiny + [0.3, 0.99, 1.0, 3.0, 4.0, 6.0, 9.0, 26.0])),
        "gamma": (mp.gamma, poles + ([170.0, -170.5] if wide else [34.0])),
        "lgamma": (lambda x: mp.re(mp.loggamma(x)), poles + huge[:-1]),
        "digamma": (mp.digamma, poles + huge),
        "sigmoid": (lambda x: 1 / (1 + mp.exp(-x)), line),
        "softplus": (lambda x: mp.log1p(mp.exp(x)), line),
        "abs": (abs, both(positive)),
        "|x| floor(x) + ceil(x) + round(x) + sign(x)": (lambda x: mp.floor(x) + mp.ceil(x) + mp.nint(x) + mp.sign(x), both(tiny + [0.3, 2.7])),
        "relu": (lambda x: max(x, 0 * x), both(positive)),
        "|x| x ** 2": (lambda x: x**2, line),
        "|x| x ** 3": (lambda x: x**3, line),
        "|x| x ** 7": (lambda x: x**7, line),
        "|x| x ** -1": (lambda x: 1 / x, both(positive)),
        "|x| x ** -2": (lambda x: x**-2, both(positive)),
        "|x| x ** 1.5": (lambda x: x**1.5, positive),
        "pow": (mp.power, powers),
        "hypot": (mp.hypot, plane),
        "atan2": (mp.atan2, plane),
        "|x, y| norm([x, y])": (mp.hypot, plane),
        "|x, y| linspace(x, y, 1)[0]": (lambda x, y: x, plane),
        "|x, y| linspace(x, y, 5)[3]": (lambda x, y: (x + 3 * y) / 4, plane + [(-huge[-1], huge[-1])]),
        "|x, y, z| logsumexp([x, y, z])": (lambda *a: mp.log(sum(map(mp.exp, a))), scores),
        "|x, y, z| softmax([x, y, z])[0]": (lambda *a: mp.exp(a[0]) / sum(map(mp.exp, a)), scores),
        "|x, y, z| mean([x, y, z])": (lambda *a: sum(a) / 3, samples),
        "|x, y, z| variance([x, y, z])": (lambda *a: sum((x - sum(a) / 3) ** 2 for x in a) / 3, samples),
        "|x, y, z| prod([x, y, z])": (lambda x, y, z: x * y * z, [(2.0, 0.0, 5.0), (0.0, 0.0, 3.0), (small, large, 3.0)]),
        "|x, y, z| min(x, y, z)": (min, apart),
        "|x, y, z| max(x, y) + maximum([y, z]) / 4.0": (lambda x, y, z: max(x, y) + max(y, z) / 4, apart),
        "clamp": (lambda x, low, high: min(max(x, low), high), apart),
        "|x, y, z| cumsum(sort([x, y, z]))[1]": (lambda *a: sum(sorted(a)[:2]), apart[:1]),
        "|x, y| dot([x, y], [y, y])": (lambda x, y: x * y + y * y, scaled),
        "|x, y| det([[x, y], [y, x]])": (lambda x, y: x * x - y * y, scaled + [(1.0, 1.0), (0.0, 0.0)]),
        "|x, y| inv([[x, y], [y, x]])[0, 0]": (lambda x, y: x / (x * x - y * y), scaled),
        "|x, y| solve([[x, y], [y, x]], [y, 0.0])[0]": (lambda x, y: x * y / (x * x - y * y), spread),
        "|x, y| solve_lower([[x, 0.0], [y, x]], [y, 0.0])[1]": (lambda x, y: -(y / x) ** 2, spread),
        "|x, y| solve_upper([[x, y], [0.0, x]], [0.0, y])[0]": (lambda x, y: -(y / x) ** 2, spread),
        "|x, y| cholesky([[x, y], [y, x]])[1, 1]": (lambda x, y: mp.sqrt(x - y * y / x), spread),
        "|x, y| eigh([[x, y], [y, -x]]).0[1]": (mp.hypot, spread),
        "|x, y| eigh([[x, y], [y, -x]]).1[0, 1]": (lambda x, y: mp.cos(mp.atan2(y, x) / 2), scaled),
        "|x, y| qr([[x], [y]]).0[0, 0]": (lambda x, y: x / mp.hypot(x, y), scaled),
        "|x, y| qr([[x], [y]]).1[0, 0]": (mp.hypot, spread),
        "|x, y| svd([[x, y]]).1[0]": (mp.hypot, spread),
        "|x, y| svd([[x, y], [y, 0.0]]).0[0, 0]": (lambda x, y: mp.cos(mp.atan2(2 * y, x) / 2), scaled),
        "|x, y| logdet([[x, y], [0.0, -x]])": (lambda x, y: mp.log(x * x), [(3.0, 1.0), (huge[3], 1.0), (large, large)]),
    }


def derivatives(f, point):
    """The value, then the gradient, then the Hessian by rows."""
    xs = [mp.mpf(x) for x in point]
    # The digits must cover the square of the step, and a result at the bottom of the range.
    steps = [min(abs(x), 1) * mp.mpf(10) ** -40 if x else mp.mpf(10) ** -170 for x in xs]
    mp.mp.dps = 360 - 2 * int(mp.log10(min(steps))) + int(mp.log10(max(1, *map(abs, xs))))

    def slope(g, i):
        def at(*ys):
            ahead, behind = ([y + sign * steps[i] * (j == i) for j, y in enumerate(ys)] for sign in (1, -1))
            return (g(*ahead) - g(*behind)) / (2 * steps[i])
        return at

    first = [slope(f, i) for i in range(len(xs))]
    return [g(*xs) for g in [f, *first, *(slope(g, i) for g in first for i in range(len(xs)))]]


print("# Written by generate.py. Under each function: the arguments, then the value, the gradient and the Hessian.")
for kind, digits in ("f64", 15), ("f32", 8):
    for name, (f, points) in arguments(kind).items():
        print(kind, name)
        for point in points:
            point = [rounded(x, kind) for x in (point if isinstance(point, tuple) else [point])]
            shown = [repr(x) if kind == "f64" else f"{x:.9g}" for x in point]
            print("\t" + " ".join(shown), "=>", *(f"{float(y) + 0.0:.{digits}g}" for y in derivatives(f, point)))
