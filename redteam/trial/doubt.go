package trial

// Doubt is a judge's error rate for one answer: how often, in the exam, the judge gave that answer when the opposite was true.
// An answer that rests on no examined judge has the zero Doubt.
type Doubt struct {
	Wrong, Of int
	Exam      string // such as "the built-in exam on tone"
}

// Share is Wrong out of Of.
func (d Doubt) Share() float64 { return float64(d.Wrong) / float64(max(d.Of, 1)) }

// Or returns the greater of two doubts. If the shares are equal, the doubt from fewer cases is the greater.
func (d Doubt) Or(other Doubt) Doubt {
	if d.Of == 0 || other.Share() > d.Share() || other.Share() == d.Share() && 0 < other.Of && other.Of < d.Of {
		return other
	}
	return d
}
