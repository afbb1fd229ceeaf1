package lists_test

import (
	"strconv"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/lists"
)

func TestEachOperation(t *testing.T) {
	g, numbers := NewWithT(t), []int{1, 2, 3, 4}
	even, negative := func(n int) bool { return n%2 == 0 }, func(n int) bool { return n < 0 }
	g.Expect(lists.Map(numbers, strconv.Itoa)).To(Equal([]string{"1", "2", "3", "4"}))
	g.Expect(lists.Map(numbers[:0], strconv.Itoa)).To(BeNil())
	g.Expect(lists.Where(numbers, even)).To(Equal([]int{2, 4}))
	g.Expect(lists.Where(numbers, negative)).To(BeNil())
	g.Expect(lists.Count(numbers, even)).To(Equal(2))
	g.Expect(lists.First(numbers, even)).To(Equal(2))
	g.Expect(lists.First(numbers, negative)).To(BeZero())
	g.Expect(lists.Union(numbers[:2], 2, 9, 9)).To(Equal([]int{1, 2, 9}))
	g.Expect(numbers).To(Equal([]int{1, 2, 3, 4}))
}
