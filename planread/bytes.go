package planread

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"unicode/utf8"
)

// readAll reads to the end. Of what cannot be a plan it reads only enough to tell what it is, as that may never end.
func readAll(r io.Reader) ([]byte, error) {
	const enoughToTell = 4 << 20
	size := sizeOf(r)
	if size > MaxBytes {
		return nil, errTooLarge
	}
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(len(zipMagic)) // an error comes back when the rest is read
	if text := bytes.TrimSpace(head); len(text) > 0 && text[0] != '{' && text[0] < utf8.RuneSelf && string(head) != zipMagic {
		return io.ReadAll(io.LimitReader(buffered, enoughToTell))
	}
	return readLimited(buffered, size)
}

// readLimited reads in chunks and joins them at the end. A buffer that doubles would hold
// three times the limit before the input is refused.
func readLimited(r io.Reader, expected int64) ([]byte, error) {
	const smallest, largest = 64 << 10, 16 << 20
	var chunks [][]byte
	total := 0
	for size := max(int(expected)+1, smallest); ; size = min(total, largest) {
		chunk := make([]byte, min(size, MaxBytes+1-total))
		n, err := fill(r, chunk)
		chunks, total = append(chunks, chunk[:n]), total+n
		switch {
		case total > MaxBytes:
			return nil, errTooLarge
		case errors.Is(err, io.EOF) && len(chunks) == 1:
			return chunks[0], nil
		case errors.Is(err, io.EOF):
			return bytes.Join(chunks, nil), nil
		case err != nil:
			return nil, err
		}
	}
}

// fill is io.ReadFull, except that it tells the end of the input from a reader's own io.ErrUnexpectedEOF.
func fill(r io.Reader, chunk []byte) (total int, err error) {
	for total < len(chunk) && err == nil {
		var n int
		n, err = r.Read(chunk[total:])
		total += n
	}
	return total, err
}

// sizeOf returns the size of a regular file or of bytes in memory, and 0 for anything else.
func sizeOf(r io.Reader) int64 {
	if held, ok := r.(interface{ Len() int }); ok {
		return int64(held.Len())
	}
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
