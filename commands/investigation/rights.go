package investigation

import (
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// MayRead refuses a caller who may not read the investigation, and so may start no job that reads it.
func (i Investigation) MayRead(by auth.Principal) error {
	if err := i.existsFor(by); err != nil {
		return err
	}
	visible := i.IsOwn(by.ID) || i.Visibility == visibleToTeam
	if by.Can(auth.InvestigationReadAny) || (visible && by.Can(auth.InvestigationReadOwn)) {
		return nil
	}
	return fault.Forbidden("reading an investigation that is not your own needs the permission %s", auth.InvestigationReadAny)
}
