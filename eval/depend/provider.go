package depend

import "planx/planread/config"

// ProviderOf finds the provider block that a module knows by a name: its own, a passed one or an inherited one.
func ProviderOf(m *config.Module, name config.ProviderRef) (Node, bool) { return providerOf(m, name) }
