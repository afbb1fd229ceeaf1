package leak

import (
	"regexp"
	"strings"
)

// phoneTail marks a needle that is the end of a phone number.
type phoneTail struct{ dropped string } // the digits before the tail, without zeros

// leastPhone is the length of the shortest number that can be dialled locally.
const leastPhone = 7

var (
	// No calling code is a prefix of another. The listed codes have one digit or two, and the rest have three (ITU-T E.164).
	callingCode = regexp.MustCompile(`^(?:00)?([17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|[2-9]\d\d)`)
	// A number without + is taken for a phone by its groups: a card's are longer, and a decimal has only two.
	groupedPhone = regexp.MustCompile(`^\(?\d{1,3}\)?[ -]\(?\d{2,4}\)?[ -]\d{3,4}([ -]\d{2,4})?$|^\(?0\d{1,4}\)?([ -]\d{2,8})+$`)
)

// phoneTails returns a phone number without its country code or trunk zero, and without its area code.
func phoneTails(whole *needle) (tails []*needle) {
	international := strings.Contains(whole.prefix, "+") || strings.HasPrefix(whole.folded, "00")
	if !whole.numeric() || whole.size > 17 || !international && (whole.size < strongNumber || !groupedPhone.MatchString(whole.text)) {
		return nil
	}
	add := func(from int, how string) {
		if from > 0 && whole.size-from >= leastPhone {
			n := newNeedle(whole.folded[from:], how)
			n.phone, n.edges = &phoneTail{strings.ReplaceAll(whole.folded[:from], "0", "")}, []int{0}
			for _, edge := range whole.edges {
				if edge > from {
					n.edges = append(n.edges, edge-from)
				}
			}
			n.breaks = n.edges
			tails = append(tails, n)
		}
	}
	national := whole.folded
	if international || whole.size > strongNumber && national[0] != '0' {
		national = national[len(callingCode.FindString(national)):]
	}
	add(whole.size-len(strings.TrimPrefix(national, "0")), "without its prefix")
	if groups := len(whole.edges) - 1; groups > 2 {
		add(whole.edges[groups-2], "without its prefix")
	}
	return tails
}

// follows reports whether the digits that lead up to i, if any, are the phone's own. After other digits the tail belongs to
// another number.
func (p *phoneTail) follows(f *folding, i int) bool {
	var lead string
	for limit := i - strongNumber; i > max(0, limit) && isDigit(f.folded[i-1]); i-- {
		if gap := visible(f.gap(i)); len(gap) > 2 || strings.Trim(gap, " -()") != "" && gap != "." {
			break
		}
		if f.folded[i-1] != '0' {
			lead = string(f.folded[i-1]) + lead
		}
	}
	return strings.HasSuffix(p.dropped, lead) || p.dropped == "" && strings.Contains(f.gap(i), "+")
}
