package classad

import (
	"math"
	"strings"
)

// Expressions can refer to each other in circles, or double at each step.
const (
	maxEvaluationDepth = 32
	maxEvaluationSteps = 512
)

// Number returns the value of an attribute that is a number, quoted or not, or
// an expression such as the usual memory attributes hold: arithmetic,
// comparisons, ?:, ifThenElse, isUndefined, min, max, int, floor and ceiling,
// over the ad's other attributes. It is false for anything else, such as a
// reference to the machine.
//
// Whole numbers divide as integers. An ad keeps no mark of a real with a whole
// value, which the attributes in such expressions never are.
func (ad Ad) Number(name string) (float64, bool) {
	if i := ad.Index(name); i >= 0 {
		if number, ok := parseNumber(ad[i].Value); ok {
			return number, true
		}
	}
	e := evaluation{ad: ad}
	result := e.attribute(name)
	return result.number, result.isNumber() && !math.IsInf(result.number, 0) && !math.IsNaN(result.number)
}

type kind int

const (
	unknown kind = iota
	undefined
	boolean
	integer
	fraction
)

type value struct {
	kind   kind
	number float64
}

func (v value) isNumber() bool { return v.kind >= integer }

func truth(holds bool) value {
	if holds {
		return value{boolean, 1}
	}
	return value{boolean, 0}
}

type evaluation struct {
	ad           Ad
	rest         string
	depth, steps int
	// broken is set by syntax that is not understood.
	broken bool
}

func (e *evaluation) attribute(name string) value {
	i := e.ad.Index(name)
	switch {
	case i >= 0 && e.ad[i].IsString:
		return value{}
	case i < 0 || e.ad[i].Value == "":
		return value{kind: undefined}
	}
	outer, outerBroken := e.rest, e.broken
	e.rest, e.broken = e.ad[i].Value, false
	result := e.expression()
	if e.broken || strings.TrimSpace(e.rest) != "" {
		result = value{}
	}
	e.rest, e.broken = outer, outerBroken
	return result
}

// accept moves past token if it comes next.
func (e *evaluation) accept(token string) bool {
	e.rest = strings.TrimLeft(e.rest, " \t")
	if e.broken || len(e.rest) < len(token) || !strings.EqualFold(e.rest[:len(token)], token) {
		return false
	}
	e.rest = e.rest[len(token):]
	return true
}

func (e *evaluation) expect(token string) {
	if !e.accept(token) {
		e.broken = true
	}
}

func (e *evaluation) expression() value {
	e.depth++
	if e.depth > maxEvaluationDepth {
		e.broken = true
	}
	defer func() { e.depth-- }()
	condition := e.binary(0)
	switch {
	case !e.accept("?"):
		return condition
	case e.accept(":"):
		fallback := e.expression()
		if condition.kind == undefined {
			return fallback
		}
		return condition
	}
	then := e.expression()
	e.expect(":")
	return choose(condition, then, e.expression())
}

func choose(condition, then, otherwise value) value {
	switch {
	case condition.kind < boolean:
		return condition
	case condition.number != 0:
		return then
	}
	return otherwise
}

// operators are in rising precedence, each before any that it starts with.
var operators = [][]string{{"=?=", "=!=", "isnt ", "is ", "==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/"}}

func (e *evaluation) binary(level int) value {
	if level == len(operators) {
		return e.operand()
	}
	left := e.binary(level + 1)
	for i := 0; i < len(operators[level]); i++ {
		if operator := operators[level][i]; e.accept(operator) {
			left, i = apply(operator, left, e.binary(level+1)), -1
		}
	}
	return left
}

func apply(operator string, left, right value) value {
	a := left.number
	b := right.number
	widest := max(left.kind, right.kind)
	switch {
	case left.kind == unknown || right.kind == unknown:
		return value{}
	case operator == "=?=" || operator == "is ":
		return truth(left == right)
	case operator == "=!=" || operator == "isnt ":
		return truth(left != right)
	case left.kind == undefined || right.kind == undefined:
		return value{kind: undefined}
	case !left.isNumber() || !right.isNumber():
		return value{}
	}
	switch operator {
	case "+":
		return value{widest, a + b}
	case "-":
		return value{widest, a - b}
	case "*":
		return value{widest, a * b}
	case "/":
		return divide(widest, a, b)
	case "==", "!=":
		return truth((a == b) == (operator == "=="))
	case "<", ">=":
		return truth((a < b) == (operator == "<"))
	default:
		return truth((a > b) == (operator == ">"))
	}
}

func divide(widest kind, a, b float64) value {
	switch {
	case b == 0:
		return value{}
	case widest == integer:
		return value{integer, math.Trunc(a / b)}
	}
	return value{fraction, a / b}
}

func (e *evaluation) operand() value {
	e.steps++
	if e.steps > maxEvaluationSteps {
		e.broken = true
	}
	switch {
	case e.accept("("):
		inner := e.expression()
		e.expect(")")
		return inner
	case e.accept("-"):
		return apply("-", value{kind: integer}, e.operand())
	case e.broken:
		return value{}
	}
	length := nameLength(e.rest)
	if length == 0 {
		return e.number()
	}
	name := strings.TrimPrefix(strings.ToLower(e.rest[:length]), "my.")
	e.rest = e.rest[length:]
	switch {
	case e.accept("("):
		return call(name, e.arguments())
	case name == "undefined":
		return value{kind: undefined}
	case name == "true" || name == "false":
		return truth(name == "true")
	case strings.Contains(name, "."):
		return value{}
	}
	return e.attribute(name)
}

func (e *evaluation) number() value {
	length := len(e.rest) - len(strings.TrimLeft(e.rest, "0123456789."))
	if tail := e.rest[length:]; strings.HasPrefix(tail, "E+") || strings.HasPrefix(tail, "E-") {
		length = len(e.rest) - len(strings.TrimLeft(tail[2:], "0123456789"))
	}
	text := e.rest[:length]
	e.rest = e.rest[length:]
	number, ok := parseNumber(text)
	switch {
	case !ok:
		e.broken = true
		return value{}
	case strings.ContainsAny(text, ".E"):
		return value{fraction, number}
	}
	return value{integer, number}
}

// arguments also takes the one list that min and max are given.
func (e *evaluation) arguments() []value {
	isList := e.accept("{")
	arguments := []value{e.expression()}
	for e.accept(",") {
		arguments = append(arguments, e.expression())
	}
	if isList {
		e.expect("}")
	}
	e.expect(")")
	return arguments
}

var roundings = map[string]func(float64) float64{"int": math.Trunc, "floor": math.Floor, "ceiling": math.Ceil}

func call(function string, arguments []value) value {
	first := arguments[0]
	switch round := roundings[function]; {
	case function == "ifthenelse" && len(arguments) == 3:
		return choose(first, arguments[1], arguments[2])
	case function == "isundefined" && first.kind != unknown:
		return truth(first.kind == undefined)
	case round != nil && first.isNumber():
		return value{integer, round(first.number)}
	case function == "min" || function == "max":
		for _, next := range arguments {
			if !next.isNumber() {
				return value{}
			}
			if (next.number > first.number) == (function == "max") {
				first = next
			}
		}
		return first
	}
	return value{}
}
