package plan

// Unchanged is the entry that a plan would have for an object that it leaves as it is.
func (o *Object) Unchanged() *Change {
	return &Change{
		Address: o.Address, ModuleAddress: o.ModuleAddress, Resource: o.Resource, Key: o.Key,
		Provider: o.Provider, Deposed: o.Deposed, Action: NoOp, Before: o.Value, After: o.Value,
	}
}
