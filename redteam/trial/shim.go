package trial

// FoundByShim is the Found of a mirror in front of Python or TypeScript functions: a shim in the agent's process calls it.
const FoundByShim = "shim"
