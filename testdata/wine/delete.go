package windows

// The tests' temporary folders are removed by a call that Wine 8 lacks, so ask Go for its older way.
func init() { TestDeleteatFallback = true }
