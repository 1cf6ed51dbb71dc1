package cli

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/internal/grade"
	"github.com/adrepl/adrepl/internal/notebook"
	"github.com/adrepl/adrepl/internal/table"
)

func gradeCommand() *cobra.Command {
	var seconds float64
	var data string
	command := &cobra.Command{
		Use:   "grade LESSON DIR",
		Short: "Mark the notebooks in a folder by the checks of a lesson, as CSV",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("grade needs the notebook that was handed out and a folder of submissions, as in: adrepl grade lesson.ipynb submissions")
			}
			if !(seconds > 0 && seconds < 1e9) {
				return errors.New("--timeout needs a number of seconds above zero")
			}
			lesson, err := readLesson(args[0])
			if err != nil {
				return err
			}
			if lesson.Limit = time.Duration(seconds * float64(time.Second)); data != "" {
				lesson.Files = os.DirFS(data)
			}
			paths, err := submissionsIn(args[1])
			if err != nil {
				return err
			}
			return failed(writeMarks(command.Context(), lesson, paths, os.Stdout))
		},
	}
	command.Flags().Float64Var(&seconds, "timeout", 60, "the `SECONDS` that one check may take")
	command.Flags().StringVar(&data, "data", "", "a `DIR` of files that answers may read")
	return command
}

func readLesson(path string) (*grade.Lesson, error) {
	input, err := readInput(path)
	if err != nil {
		return nil, err
	}
	book, err := notebook.Parse(path, []byte(input.Text))
	if err != nil {
		return nil, err
	}
	lesson, err := grade.NewLesson(book)
	if err != nil {
		return nil, fmt.Errorf("cannot grade by %s: %w", path, err)
	}
	return lesson, nil
}

func submissionsIn(folder string) (paths []string, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return unreadable(path, err)
		case entry.Name() == ".ipynb_checkpoints":
			return fs.SkipDir
		case !entry.IsDir() && hasNotebookName(path):
			paths = append(paths, path)
		}
		return nil
	})
	if err == nil && paths == nil {
		err = fmt.Errorf("there are no notebooks in %s", folder)
	}
	return paths, err
}

func writeMarks(ctx context.Context, lesson *grade.Lesson, paths []string, to io.Writer) error {
	header := []string{"submission"}
	for _, e := range lesson.Exercises {
		header = append(header, e.Name)
	}
	out := csv.NewWriter(to)
	err := out.WriteAll([][]string{append(header, "passed", "reasons")})
	for _, path := range paths {
		if err != nil {
			break
		}
		input, _ := readInput(path) // one that cannot be read is marked as unreadable
		row, passed := []string{table.AsText(filepath.ToSlash(path))}, 0
		var reasons []string
		marks := lesson.Grade(ctx, []byte(input.Text))
		for i, mark := range marks {
			switch row = append(row, string(mark.Verdict)); mark.Verdict {
			case grade.Pass:
				passed++
			case grade.Unreadable, grade.WrongLesson:
				reasons = append(reasons, mark.Reason)
			default:
				reasons = append(reasons, lesson.Exercises[i].Name+": "+mark.Reason)
			}
		}
		err = out.WriteAll([][]string{append(row, strconv.Itoa(passed), format.Tame(strings.Join(slices.Compact(reasons), " | ")))})
	}
	return err
}
