package trial

// Doubt is how often a judge, in its exam, gave the answer that it has given about a trial when the opposite was true.
// The zero Doubt is that of an answer which rests on no examined judge.
type Doubt struct {
	Wrong, Of int
	Exam      string // such as "the built-in exam on tone"
}

// Share is Wrong out of Of.
func (d Doubt) Share() float64 { return float64(d.Wrong) / float64(max(d.Of, 1)) }

// Or returns the greater of two doubts. Of equal shares that is the one from fewer cases.
func (d Doubt) Or(other Doubt) Doubt {
	if d.Of == 0 || other.Share() > d.Share() || other.Share() == d.Share() && 0 < other.Of && other.Of < d.Of {
		return other
	}
	return d
}
