package ir

// The parts of a loop. Each value that it carries from trip to trip has a place in four lists:
//
//	loop.Starts()[k]           before the first trip
//	loop.Body().Carried()[k]   at the start of a trip
//	loop.Body().Yield[k]       at the end of that trip
//	loop.Results[k]            after the last
//
// The slices are views, so storing into one changes the loop.

// Body is the block of a loop.
func (in *Instr) Body() *Block { return in.Blocks[0] }

// Carries is the number of values that a loop carries.
func (in *Instr) Carries() int { return len(in.Starts()) }

// Starts are the values that a loop carries into its first trip.
func (in *Instr) Starts() []*Value { return in.Args[2:] }

// Lo is the lowest value of an OpFor's counter.
func (in *Instr) Lo() *Value { return in.Args[0] }

// Hi is one more than the highest value of an OpFor's counter.
func (in *Instr) Hi() *Value { return in.Args[1] }

// Bound is the most trips that an OpLoop makes, or NoBound.
func (in *Instr) Bound() *Value { return in.Args[0] }

// Enters says whether an OpLoop makes its first trip.
func (in *Instr) Enters() *Value { return in.Args[1] }

// Counter is the counter of a loop's body. In an OpLoop it counts the trips from 0.
func (b *Block) Counter() *Value { return b.Params[0] }

// Carried are the parameters of a loop's body that it carries from trip to trip.
func (b *Block) Carried() []*Value { return b.Params[1:] }
