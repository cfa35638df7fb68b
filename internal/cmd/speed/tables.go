//go:build linux

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// comparison sets a command against its peer. The goal is how many times as fast it should be at 10,000 instances.
type comparison struct {
	command, peer string
	goal          float64
}

var comparisons = []comparison{
	{frame, fx, 2}, {show, jq, 4}, {piped, jq, 4},
	{checking, planning, 100}, {why, planning, 100}, {fix, planning, 20}, {verify, planning, 20}, {evaluate, console, 0},
	{moves, planning, 20}, {reviewing, planning, 20},
}

const (
	cleanRoot, blockedRoot = "services, 10000", "one service blocked, 10000"

	mostMegabytes = 115 // for check and why on the blocked root
	mostGrowth    = 12
	longestStart  = 20 * time.Millisecond
)

// hasGoalOn reports whether the goal holds for a root.
func (c comparison) hasGoalOn(root string) bool {
	switch c.command {
	case moves, reviewing:
		return strings.HasSuffix(root, ", 10000")
	case checking, why, fix:
		return root == blockedRoot
	default:
		return root == blockedRoot || root == cleanRoot
	}
}

func printTables(rows []*row, startUp time.Duration) {
	printGoals(rows, startUp)
	var commands, against []string
	for _, c := range comparisons {
		commands, against = append(commands, c.command), append(against, c.command+" / "+c.peer)
	}
	peers := []string{fx, jq, planning, console}
	printTable("Milliseconds / peak megabytes", slices.Concat(commands, peers), rows, func(r *row, column int) string {
		if c := r.costs[slices.Concat(commands, peers)[column]]; c.time > 0 {
			return fmt.Sprintf("%.0f / %d", c.time.Seconds()*1000, c.megabytes)
		}
		return ""
	})
	printTable("Times as fast as the peer", against, rows, func(r *row, column int) string {
		return figure(r.lead(comparisons[column]))
	})
	title := fmt.Sprintf("Growth from a tenth of the size, in the command that grows most (goal: at most %d times)", mostGrowth)
	printTable(title, []string{"Time", "Memory"}, rows, func(r *row, column int) string {
		if r.smaller == nil {
			return ""
		}
		growth := func(command string) float64 { return r.growth(command)[column] }
		worst := slices.MaxFunc(commands, func(a, b string) int { return cmp.Compare(growth(a), growth(b)) })
		if growth(worst) > mostGrowth {
			return "**" + figure(growth(worst)) + "** " + worst
		}
		return figure(growth(worst)) + " " + worst
	})
}

// lead is 0 where the command or its peer was not run.
func (r *row) lead(c comparison) float64 {
	if r.costs[c.command].time == 0 {
		return 0
	}
	return float64(r.costs[c.peer].time) / float64(r.costs[c.command].time)
}

// growth is that of time, and that of memory.
func (r *row) growth(command string) []float64 {
	now, before := r.costs[command], r.smaller.costs[command]
	if before.time == 0 { // it is not run on this shape
		return []float64{0, 0}
	}
	return []float64{float64(now.time) / float64(before.time), float64(now.megabytes) / float64(before.megabytes)}
}

func printGoals(rows []*row, startUp time.Duration) {
	printHead("Goals", "What", "Root", "Goal", "Measured", "Met")
	goal := func(what, root, goal, measured string, met bool) {
		printLine(what, root, goal, measured, map[bool]string{true: "yes", false: "**no**"}[met])
	}
	for _, c := range comparisons {
		for _, r := range rows {
			if c.goal == 0 || r.lead(c) == 0 || !c.hasGoalOn(r.name) {
				continue
			}
			goal(c.command, r.name, fmt.Sprint(c.goal, " times as fast as ", c.peer), figure(r.lead(c)), r.lead(c) >= c.goal)
			if peak := r.costs[c.command].megabytes; c.command == checking || c.command == why {
				goal(c.command, r.name, fmt.Sprint("at most ", mostMegabytes, " MB"), fmt.Sprint(peak), peak <= mostMegabytes)
			}
		}
	}
	goal("`--version`", "", fmt.Sprint("under ", longestStart.Milliseconds(), " ms"), figure(startUp.Seconds()*1000), startUp < longestStart)
}

// printTable leaves out the rows that have no figure.
func printTable(title string, columns []string, rows []*row, cell func(r *row, column int) string) {
	printHead(title, append([]string{"Root"}, columns...)...)
	for _, r := range rows {
		cells := []string{r.name}
		for column := range columns {
			cells = append(cells, cell(r, column))
		}
		if strings.Join(cells, "") != r.name {
			printLine(cells...)
		}
	}
}

func printHead(title string, columns ...string) {
	fmt.Printf("\n## %s\n\n", title)
	printLine(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func printLine(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func figure(x float64) string {
	switch {
	case x == 0:
		return ""
	case x < 1:
		return fmt.Sprintf("%.2f", x)
	case x < 20:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}
