package proxy

// PassIdleTime does to a principal's own instances what the time of idleInstance would.
func (p *Proxy) PassIdleTime(principal string) {
	for _, b := range p.settings.Load().backends {
		for _, in := range b.pool.all() {
			if in.lane.principal == principal {
				in.lastUsed.Add(-int64(idleInstance))
			}
			if server := in.server.Load(); server != nil {
				in.sleepIfIdle(server)
			}
		}
	}
}
