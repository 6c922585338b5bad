package proxy

// PassIdleTime does to a principal's own instances what a long time without requests would.
func (p *Proxy) PassIdleTime(principal string) {
	for _, pool := range p.servers.Running().Pools {
		in := pool.Instance(principal, true)
		in.SleepIfIdle(in.Server(), 0)
	}
}
