// Package manual holds the tests of the README, the changelog and docs/.
package manual
