package proof

import (
	"fmt"
	"slices"
	"strings"
)

// This file has iterators, the methods of vectors, and methods, operators and generics of the program's own.

// A chain is an iterator of floats.
type chain struct {
	text  string
	items func(env) []value
}

func (c chain) then(text string, f func(e env, items []value) []value) chain {
	return chain{c.text + text, func(e env) []value { return f(e, c.items(e)) }}
}

// source reads a vector. It runs no generated code, so it does not matter which of its items are skipped.
func (s scope) source(sub func(*typ) expr) chain {
	v := sub(vectorType)
	c := chain{v.text, func(e env) []value { return slices.Clone(v.eval(e).parts) }}
	each := func(n func(items []value) int, item func(items []value, i int) dual) func(env, []value) []value {
		return func(_ env, items []value) []value {
			return mapped(indices(n(items)), func(i int) value { return s.note(value{x: item(items, i)}) })
		}
	}
	switch s.evenly(6) {
	case 0:
		c = c.then(".windows(2).map(|w| w[0] * w[1])", each(func(a []value) int { return len(a) - 1 }, func(a []value, i int) dual { return a[i].x.times(a[i+1].x) }))
	case 1:
		c = c.then(".chunks(2).map(|w| sum(w))", each(func(a []value) int { return (len(a) + 1) / 2 }, func(a []value, i int) dual {
			return total(group(a[2*i : min(len(a), 2*i+2)]...).floats())
		}))
	case 2:
		c = c.then(".iter().enumerate().map(|(i, x)| x * i as f64)", each(func(a []value) int { return len(a) }, func(a []value, i int) dual { return a[i].x.scale(float64(i)) }))
	case 3:
		other := sub(vectorType)
		c = c.then(".iter().zip("+other.text+".iter()).map(|(a, b)| a * b)", func(e env, a []value) []value {
			b := other.eval(e).parts
			n := min(len(a), len(b))
			return s.note(group(a[:n]...).zip(group(b[:n]...), dual.times)).parts
		})
	default:
		c.text += ".iter().copied()"
	}
	for range s.evenly(3) {
		switch s.evenly(3) {
		case 0:
			c = c.then(".rev()", func(_ env, a []value) []value { slices.Reverse(a); return a })
		case 1:
			c = c.then(".skip(1)", func(_ env, a []value) []value { return a[min(1, len(a)):] })
		default:
			c = c.then(".take(2)", func(_ env, a []value) []value { return a[:min(2, len(a))] })
		}
	}
	return c
}

func (s scope) chain(depth int, sub func(*typ) expr) chain {
	c := s.source(sub)
	for range s.evenly(3) {
		if s.oneIn(2) {
			test := s.closure([]*typ{floatType}, boolType, depth)
			c = c.then(".filter("+test.text+")", func(e env, a []value) []value {
				return slices.DeleteFunc(a, func(x value) bool { return test.eval(e).call([]value{x}).n == 0 })
			})
			continue
		}
		f := s.closure([]*typ{floatType}, floatType, depth)
		c = c.then(".map("+f.text+")", func(e env, a []value) []value {
			return mapped(a, func(x value) value { return f.eval(e).call([]value{x}) })
		})
	}
	return c
}

func (s scope) rustOptions(t *typ, depth int, sub func(*typ) expr) []option[expr] {
	consume := func(text string, f func(floats []dual) value) option[expr] {
		return always(1, func() expr {
			c := s.chain(depth, sub)
			return expr{fmt.Sprintf(text, c.text), func(e env) value { return s.note(f(group(c.items(e)...).floats())) }}
		})
	}
	options := []option[expr]{always(1, func() expr {
		s.need("fn either<T>(c: bool, a: T, b: T) -> T { if c { a } else { b } }")
		return s.apply("either(%s, %s, %s)", func(a ...value) value { return a[2-a[0].n] }, sub(boolType), sub(t), sub(t))
	})}
	switch t {
	case floatType:
		return append(options, always(1, func() expr { return s.overloaded(sub(floatType)) }),
			consume("%s.sum::<f64>()", func(xs []dual) value { return value{x: total(xs)} }),
			consume("%s.fold(0.5, |s, x| sin(s) * x)", func(xs []dual) value {
				folded := dual{0.5}
				for _, x := range xs {
					folded = folded.sin().times(x)
				}
				return value{x: folded}
			}))
	case intType:
		return append(options, consume("(%s.count() as i64)", func(xs []dual) value { return whole(len(xs)) }))
	case vectorType:
		return append(options, consume(fmt.Sprintf("concat(%%s.collect::<Vec<f64>>(), vec![1.0; %d])[..%[1]d]", s.length), func(xs []dual) value {
			return vector(slices.Concat(xs, slices.Repeat([]dual{{1}}, s.length))[:s.length])
		}))
	case recordType:
		return append(options, always(2, func() expr {
			s.need("impl Mul for P { type Output = P; fn mul(self, o: P) -> P { P { x: self.x * o.x, v: o.x * self.v, n: o.n } } }")
			return s.apply("(%s * %s)", func(a ...value) value {
				by := a[1].parts[0].x
				return group(a[0].parts[0].each(by.times), a[0].parts[1].each(by.times), a[1].parts[2])
			}, sub(t), sub(t))
		}))
	case pairType, matrixType:
		return append(options, always(1, func() expr {
			return s.pairwise("map_floats(%s, %s, |x, y| x * sin(y))", func(a, b dual) dual { return a.times(b.sin()) }, sub(t), sub(t))
		}))
	}
	return options
}

const dualItems = `struct Dual<T> { v: T, d: T }
impl<T> Mul for Dual<T> { type Output = Self; fn mul(self, o: Self) -> Self { Dual { v: self.v * o.v, d: self.d * o.v + self.v * o.d } } }
impl<T> Dual<T> { fn sin(self) -> Self { Dual { v: sin(self.v), d: cos(self.v) * self.d } } }
fn wave<T>(x: T) -> T { x * sin(x) }`

// overloaded is the sum of one generic function, and of its slope by a student's dual numbers.
func (s scope) overloaded(x expr) expr {
	s.need(dualItems)
	return s.pointwise("({ let a = %s; wave(a) + wave(Dual { v: a, d: 1.0 }).d })", func(x dual) dual {
		return x.times(x.sin()).plus(x.sin()).plus(x.times(x.cos()))
	}, x)
}

// addMethod lets f, whose first parameter is a P, be called as a method too.
func (g *generator) addMethod(f *function) {
	f.method = f.name + "_of"
	self, first := "&self", "*self"
	if f.updates() {
		self, first = "&mut self", "self"
	}
	params := strings.TrimSuffix(self+", "+signature(f.params[1:]), ", ")
	args := strings.Join(append([]string{first}, mapped(f.params[1:], func(p *variable) string { return p.name })...), ", ")
	g.items = append(g.items, fmt.Sprintf("impl P { fn %s(%s) -> %s { %s(%s) } }", f.method, params, f.result.name, f.name, args))
}

// vectorMethod changes a vector in place, and leaves it at least two elements.
func (s *scope) vectorMethod() (stmt, bool) {
	p, ok := s.place(vectorType, true)
	if !ok {
		return stmt{}, false
	}
	change := func(format string, f func(e env, parts []value) []value) (stmt, bool) {
		return simple(fmt.Sprintf(format, p.text), func(e env) { p.assign(e, s.note(group(f(e, slices.Clone(p.expr().eval(e).parts))...))) }), true
	}
	switch s.evenly(4) {
	case 0:
		return change("%s.reverse()", func(_ env, a []value) []value { slices.Reverse(a); return a })
	case 1:
		return change("%s.swap(0, 1)", func(_ env, a []value) []value { a[0], a[1] = a[1], a[0]; return a })
	case 2:
		return change("if let Some(last) = %s.pop() { %[1]s.extend_from_slice(&[last * last, last]); %[1]s.pop(); }", func(_ env, a []value) []value {
			last := a[len(a)-1].x
			return append(a[:len(a)-1], value{x: last.times(last)})
		})
	}
	by := s.leaf(floatType)
	return change("{ let by = "+strings.ReplaceAll(by.text, "%", "%%")+"; for x in %s.iter_mut() { *x = sin(*x) * by; } }", func(e env, a []value) []value {
		return group(a...).each(dual.sin).each(by.eval(e).x.times).parts
	})
}

// popping is a while let that empties a copy of a vector.
func (s scope) popping() header {
	v, stack, x := s.expr(vectorType, 1), s.name("stack"), s.variable(floatType, false)
	h := through(fmt.Sprintf("while let Some(%s) = %s.pop()", x.name, stack), func(e env) []value {
		items := mapped(v.eval(e).parts, func(item value) value { return group(item) })
		slices.Reverse(items)
		return items
	}, x)
	h.before = "let mut " + stack + " = " + v.text + ";\n"
	return h
}
