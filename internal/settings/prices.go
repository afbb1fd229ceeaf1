package settings

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Price is for a million tokens.
type Price struct{ Input, Output float64 }

// PriceList has a price for the models whose names begin with each key.
type PriceList map[string]Price

// Of returns the price whose key is the longest start of the name, since providers add a date to the name that was asked for.
func (l PriceList) Of(model string) (Price, bool) {
	for end := len(model); end >= 0 && len(l) > 0; end-- {
		if price, known := l[model[:end]]; known {
			return price, true
		}
	}
	return Price{}, false
}

func parsePrices(text string) (PriceList, error) {
	list := PriceList{}
	for item := range strings.SplitSeq(text, ",") {
		model, pair, named := strings.Cut(item, "=")
		if !named {
			model, pair = "", item
		}
		input, output, _ := strings.Cut(pair, "/")
		price := Price{amount(input), amount(output)}
		if !(price.Input >= 0 && price.Output >= 0) || math.IsInf(price.Input+price.Output, 0) {
			return nil, errors.ErrUnsupported // define words the error
		}
		list[strings.TrimSpace(model)] = price
	}
	return list, nil
}

func amount(text string) float64 {
	if n, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
		return n
	}
	return -1
}
