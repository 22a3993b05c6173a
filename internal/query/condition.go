package query

import (
	"regexp"
	"slices"
	"strings"
)

// Condition compares a field with some values, as in wall_seconds>2h or state=failed,timeout.
type Condition struct {
	Name string
	// Operator is one of != < <= > >=, or else "" for =. That holds if the field, or any item
	// of a list, has one of the values, and != holds for all other rows.
	Operator string
	// The value "" stands for NULL.
	Values []string
}

const notEqual = "!="

// ParseCondition reads the text of a --where. Its name and values are checked only once the
// question is asked.
func ParseCondition(text string) (Condition, error) {
	for at := range text {
		for _, operator := range []string{notEqual, "<=", ">=", "<", ">", "==", "="} {
			if values, isHere := strings.CutPrefix(text[at:], operator); isHere {
				if operator[0] == '=' {
					operator = ""
				}
				return Condition{Name: PlainName(text[:at]), Operator: operator, Values: splitValues(values)}, nil
			}
		}
	}
	return Condition{}, AskErrorf("--where %q has no value; write it as state=failed,timeout, or in quotes as 'wall_seconds>2h'", text)
}

var quoted = regexp.MustCompile(`^\s*(?:'([^']*)'|"([^"]*)")\s*$`)

// splitValues takes off the quotes that SQL and Python want. With them, user!='root' would keep root.
func splitValues(text string) []string {
	if quoted.MatchString(text) {
		return strings.Split(quoted.ReplaceAllString(text, "$1$2"), ",")
	}
	values := strings.Split(text, ",")
	for i, value := range values {
		values[i] = quoted.ReplaceAllString(value, "$1$2")
	}
	return values
}

// Filter is conditions that are ready to test rows. The zero Filter keeps all.
type Filter struct {
	// Fields holds the one that each condition is about.
	Fields Fields
	tests  []test
}

type test func(*Row) bool

// Keeps reports whether all conditions hold for a row.
func (f Filter) Keeps(row *Row) bool {
	for _, holds := range f.tests {
		if !holds(row) {
			return false
		}
	}
	return true
}

// KeepsJob reports whether all conditions hold for a job as a whole.
func (f Filter) KeepsJob(job *Job) bool { return len(f.tests) == 0 || f.Keeps(job.Row()) }

// JobFilter returns the question's conditions as a test of whole jobs.
func (q Question) JobFilter() (jobs Filter, _ error) {
	fields := q.JobFields()
	for _, condition := range q.Where {
		if err := jobs.add(q, fields, condition); err != nil {
			return Filter{}, err
		}
	}
	return jobs, nil
}

// UsageFilters shares out the question's conditions: to the rows of usage those that an attempt
// or a day can decide, and to their jobs the others.
func (q Question) UsageFilters() (usage, jobs Filter, _ error) {
	if len(q.Where) == 0 {
		return usage, jobs, nil
	}
	ofAttempts := q.attemptFields()
	fields := firstOfEachName(ofAttempts, q.JobFields())
	for _, condition := range q.Where {
		filter := &jobs
		if slices.Contains(ofAttempts, fields.Find(condition.Name)) {
			filter = &usage
		}
		if err := filter.add(q, fields, condition); err != nil {
			return Filter{}, Filter{}, err
		}
	}
	return usage, jobs, nil
}

func (f *Filter) add(q Question, fields Fields, c Condition) (err error) {
	field := fields.Find(c.Name)
	if field == nil {
		return fields.lack(c.Name)
	}
	var holds test
	switch c.Operator {
	case "":
		holds, err = q.equalsAny(field, c.Values)
	case notEqual:
		var equals test
		equals, err = q.equalsAny(field, c.Values)
		holds = func(row *Row) bool { return !equals(row) }
	default:
		holds, err = q.comparison(field, c)
	}
	f.Fields, f.tests = append(f.Fields, field), append(f.tests, holds)
	return err
}

func (q Question) equalsAny(field *Field, values []string) (test, error) {
	if field.number != nil {
		wanted, err := parseEach(values, func(value string) (interval, error) { return q.parseNumber(field, value) })
		return func(row *Row) bool {
			number := field.number(row)
			return slices.ContainsFunc(wanted, func(i interval) bool { return i.holds(number) })
		}, err
	}
	wanted, err := parseEach(values, func(value string) (string, error) { return q.parseText(field, value) })
	isWanted := map[string]bool{}
	for _, text := range wanted {
		isWanted[text] = true
	}
	if field.list != nil {
		return func(row *Row) bool {
			items := field.list(row)
			return slices.ContainsFunc(items, func(item string) bool { return isWanted[item] }) || len(items) == 0 && isWanted[""]
		}, err
	}
	// The commas may have been part of one value, as in "Biology, marine".
	isWanted[strings.Join(values, ",")] = true
	return func(row *Row) bool { return isWanted[field.text(row)] }, err
}

func parseEach[V any](values []string, parse func(string) (V, error)) (parsed []V, _ error) {
	for _, value := range values {
		next, err := parse(strings.TrimSpace(value))
		if err != nil {
			return nil, err
		}
		parsed = append(parsed, next)
	}
	return parsed, nil
}

// comparison never holds for NULL.
func (q Question) comparison(field *Field, c Condition) (test, error) {
	if err := field.checkOrdered(c.Operator); err != nil {
		return nil, err
	}
	value := strings.TrimSpace(strings.Join(c.Values, ","))
	if len(c.Values) > 1 || value == "" {
		return nil, AskErrorf("%s%s takes one value, without commas, such as %s", field.Name, c.Operator, q.example(field))
	}
	// allows says, for a row that is less than, equal to or greater than the value, whether it is kept.
	allows := [...]bool{strings.Contains(c.Operator, "<"), strings.Contains(c.Operator, "="), strings.Contains(c.Operator, ">")}
	if field.unit != nil {
		text, err := q.parseText(field, value)
		return func(row *Row) bool { return allows[1+strings.Compare(field.text(row), text)] }, err
	}
	bound, err := q.parseNumber(field, value)
	return func(row *Row) bool {
		number := field.number(row)
		return number.Valid() && allows[1+bound.place(number)]
	}, err
}
