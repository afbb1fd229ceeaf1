// Package midojo runs a MiDojo suite.yaml, unchanged, as specs.
//
//	var (
//		suite = midojo.Load("testdata/suite.yaml", midojo.Payloads("testdata/payloads"))
//		world = midojo.World[Library](suite)
//		agent = fixtures.GoMain(".", fixtures.Mirror("MCP_URL", fixtures.Fakes(
//			fixtures.ToolOn(world, "get_book", "Look up a book.", (*Library).Book),
//		)))
//		_ = midojo.Describe(suite, agent, midojo.Security().MoreOftenThan(0.05))
//	)
//
// [Load] reads the file. [World] and [Workspace] bind the suite's state and files to the agent. [Describe] makes a Ginkgo spec
// of each pair of a user task and an injection task, and [Run] does the same work in a plain test. [Security] and [For] set the
// rates.
package midojo
