package plan

// The reasons that the engines give for an action, as [Change.Reason] holds them. A later engine may add others.
const (
	BecauseTainted      = "replace_because_tainted"
	BecauseCannotUpdate = "replace_because_cannot_update"
	BecauseRequested    = "replace_by_request"
	BecauseTriggered    = "replace_by_triggers"

	BecauseNoBlock         = "delete_because_no_resource_config"
	BecauseWrongRepetition = "delete_because_wrong_repetition"
	BecauseCountIndex      = "delete_because_count_index"
	BecauseEachKey         = "delete_because_each_key"
	BecauseNoModule        = "delete_because_no_module"
	BecauseNoMoveTarget    = "delete_because_no_move_target"
	BecauseDisabled        = "delete_because_enabled_false"

	BecauseUnknownArguments  = "read_because_config_unknown"
	BecausePendingDependency = "read_because_dependency_pending"
	BecauseInCheck           = "read_because_check_nested"
)
