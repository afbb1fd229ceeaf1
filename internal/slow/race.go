//go:build race

package slow

const racing = true
