package query

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// simulation is a cluster in March 2025, on which tests run jobs.
type simulation struct {
	*rand.Rand
	jobs []*Job
}

const (
	simulatedHosts = 40
	secondsPerDay  = 86400
	firstOfMarch   = 1740787200
)

func hostNamed(number int) string { return fmt.Sprint("n", number) }

// run starts a job as soon as it is submitted, some seconds into the month.
func (s *simulation) run(user string, second int, fails bool, hosts ...string) *Job {
	start := schemas.Unix(firstOfMarch + int64(second))
	job := &Job{Attempts: []schemas.Attempt{{StartTime: start, EndTime: start, Hosts: hosts, Outcome: schemas.Completed}}}
	job.UserName, job.JobNumber = user, schemas.IntOf(int64(len(s.jobs)))
	job.SubmitTime, job.StartTime = start, start
	if fails {
		job.Attempts[0].Outcome = schemas.Failed
	}
	s.jobs = append(s.jobs, job)
	return job
}

// everyday runs five days of work. Each of six users has a rate of failure that changes by the
// day, and favours some hosts. On n7 a further share of all jobs fails.
func (s *simulation) everyday(shareOnN7 float64) {
	for user := range 6 {
		for day := range 5 {
			rate, favourite := math.Pow(s.Float64(), 4), s.IntN(simulatedHosts)
			for range 50 {
				host := s.IntN(simulatedHosts)
				if s.IntN(3) == 0 {
					host = favourite
				}
				fails := s.Float64() < rate || host == 7 && s.Float64() < shareOnN7
				s.run(fmt.Sprint("user", user), day*secondsPerDay+s.IntN(secondsPerDay), fails, hostNamed(host))
			}
		}
	}
}

// array runs 320 tasks at once, 32 to a host.
func (s *simulation) array(fails func(task int) bool) {
	for task := range 320 {
		s.run("ada", 3600, fails(task), hostNamed(6+task/32)).JobNumber = schemas.IntOf(1e6)
	}
}

func (s *simulation) starts() *Starts {
	starts := new(Starts)
	slices.SortStableFunc(s.jobs, func(a, b *Job) int { return a.SubmitTime.Compare(b.SubmitTime) })
	always := NewPeriod(calendar.AllDays, time.UTC)
	for _, job := range s.jobs {
		starts.Add(job, always)
	}
	return starts
}

const rounds = 100

// blamedIn counts the rounds of a simulation in which n7 stands out, and those in which another host does.
func blamedIn(simulate func(*simulation)) (n7, others int) {
	for seed := range uint64(rounds) {
		s := &simulation{Rand: rand.New(rand.NewPCG(seed, 1))}
		simulate(s)
		var places Places
		places.Add(s.starts())
		outliers := places.Outliers()
		if at := slices.IndexFunc(outliers, func(p *Place) bool { return p.Name == "n7" }); at >= 0 {
			n7++
			outliers = slices.Delete(outliers, at, at+1)
		}
		others += min(len(outliers), 1)
	}
	return n7, others
}

func TestNoSoundHostIsBlamed(t *testing.T) {
	for name, simulate := range map[string]func(*simulation){
		"users and days differ": func(s *simulation) { s.everyday(0) },
		"a bad hour on a few free hosts, in a good day": func(s *simulation) {
			for range 1000 {
				second := s.IntN(secondsPerDay)
				s.run("eve", second, second/3600 == 12 || s.IntN(20) == 0, hostNamed(s.IntN(simulatedHosts)))
			}
			free := 1 + s.IntN(5)
			for range 400 {
				s.run("eve", 12*3600+s.IntN(3600), true, hostNamed(7+s.IntN(free)))
			}
		},
		"a script fails on one host, is mended, and runs on others": func(s *simulation) {
			for i := range 200 {
				s.run("", 60*i, i < 20, hostNamed(7+i/20)).JobNumber = schemas.IntOf(int64(i / 20))
			}
		},
		"a range of an array's inputs is bad": func(s *simulation) {
			first := 1 + 32*s.IntN(8) + s.IntN(31)
			end := first + 1 + s.IntN(60)
			s.array(func(task int) bool { return task >= first && task < end })
		},
		"a user's jobs fail in the queue that has one host": func(s *simulation) {
			for i := range 200 {
				s.run("ada", 60*i, false, hostNamed(10+s.IntN(20)))
				s.run("ada", 60*i, true, "n7").Queue = "gpu"
			}
		},
		"those that had not failed yet were cancelled": func(s *simulation) {
			for i := range 200 {
				s.run("ada", i, true, "n7")
				s.run("ada", i, false, hostNamed(10+s.IntN(20))).Attempts[0].Outcome = schemas.Cancelled
			}
		},
	} {
		if n7, others := blamedIn(simulate); n7+others > rounds/100 {
			t.Errorf("%s: a host was blamed in %d of %d rounds", name, n7+others, rounds)
		}
	}
}

func TestAHostThatFailsIsFound(t *testing.T) {
	for name, simulate := range map[string]func(*simulation){
		"most jobs fail there": func(s *simulation) { s.everyday(0.9) },
		"during another user's bad hour": func(s *simulation) {
			s.everyday(1)
			for i := range 400 {
				s.run("eve", secondsPerDay+i, true, hostNamed(i%5))
			}
		},
		"it drains the queue while a few jobs start elsewhere": func(s *simulation) {
			for i := range 500 {
				s.run("ada", i, true, "n7")
			}
			for i := range 20 {
				s.run("ada", s.IntN(500), false, hostNamed(10+i))
			}
		},
		"it got one stretch of an array": func(s *simulation) {
			s.array(func(task int) bool { return task/32 == 1 })
		},
		"jobs fail to start there, and then run elsewhere": func(s *simulation) {
			for i := range 100 {
				if job := s.run("ada", 60*i, false, hostNamed(10+s.IntN(20))); i%15 == 0 {
					job.FailedStartHosts = []string{"n7"}
				}
			}
		},
		"the log blames it for the end of jobs on several hosts": func(s *simulation) {
			for i := range 100 {
				attempt := &s.run("ada", 60*i, false, hostNamed(i%10*2), hostNamed(i%10*2+1)).Attempts[0]
				if attempt.Hosts[1] == "n7" {
					attempt.Outcome, attempt.FailedHost = schemas.NodeFail, "n7"
				}
			}
		},
	} {
		if n7, others := blamedIn(simulate); n7 < rounds*95/100 || others > rounds/100 {
			t.Errorf("%s: of %d rounds, it was found in %d, and another was blamed in %d", name, rounds, n7, others)
		}
	}
}

func TestAHostsFiguresAreThoseOfItsUsersOnTheSameDays(t *testing.T) {
	s := new(simulation)
	for i := range 100 {
		s.run("ada", 60*i, i%10 == 7 || i < 3, hostNamed(i%10))
		s.run("ben", 60*i, true, "n1")
		s.run("cyd", 60*i, false, "n7")
	}
	var places Places
	places.Add(s.starts())
	got := places.Outliers()
	if len(got) != 1 || got[0].Attempts != 110 || got[0].Compared != (Tally{10, 10}) || !slices.Equal(got[0].UsersAffected, []string{"ada"}) {
		t.Fatalf("got %+v", got)
	}
	if rate := got[0].RateElsewhere().Value(); math.Abs(rate-3.0/90) > 1e-6 {
		t.Errorf("the rate elsewhere is %v, want 3 in 90", rate)
	}
}

func TestPlacesDoNotDependOnThePartsAndHoldOneDay(t *testing.T) {
	s := &simulation{Rand: rand.New(rand.NewPCG(1, 2))}
	s.everyday(0.5)
	var whole, inParts Places
	whole.Add(s.starts())
	for part := range slices.Chunk(s.jobs, 7) {
		if inParts.Add((&simulation{jobs: part}).starts()); len(inParts.visited) > len(s.jobs)/5 {
			t.Fatalf("%d starts are held, which is more than a day's", len(inParts.visited))
		}
	}
	if !reflect.DeepEqual(whole.Failing(), inParts.Failing()) {
		t.Error("the parts change the answer")
	}
}

func TestTheChanceIsBinomial(t *testing.T) {
	// Of the 1,024 ways in which ten coins fall, 45 + 10 + 1 show eight heads or more.
	if got := chanceOfAsMany(8, 10, 0.5); math.Abs(got-56.0/1024) > 1e-12 {
		t.Errorf("got %v, want 56/1024", got)
	}
}
