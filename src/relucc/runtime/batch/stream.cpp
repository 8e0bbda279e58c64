#include "relucc/runtime/batch/stream.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "relucc/core/progress.hpp"
#include "relucc/io/files.hpp"
#include "relucc/io/npy.hpp"
#include "relucc/runtime/batch/sample_text.hpp"
#include "relucc/runtime/kernels.hpp"
#include "relucc/runtime/workers.hpp"

namespace relucc {
namespace {

using Write = std::function<void(std::string_view)>;

/// Whole tiles, and enough of them that passing a chunk on costs little, if there is room.
std::size_t chunk_samples(std::size_t sample_bytes, std::size_t threads, const BatchReader& reader,
                          const StreamOptions& options) {
  constexpr std::size_t worthwhile_bytes = std::size_t{1} << 19;
  constexpr std::size_t tile = std::lcm(best_slot_bytes, 8 * best_plane_bytes);
  const std::size_t tiles = worthwhile_bytes / sample_bytes / tile + 1;
  const std::size_t share = reader.samples().value_or(SIZE_MAX - 1) / threads + 1;
  return std::max<std::size_t>(
      std::min({tiles * tile, std::max(share, slot_step), options.chunk_bytes / sample_bytes}), 1);
}

/// Each thread takes a chunk of its own from the file to its encoded outputs, so that only reading
/// and writing take turns. encode(chunk, outputs, storage) gives the bytes. Returns the samples.
template <typename Output, typename Encode>
std::size_t evaluate_chunks(const Evaluator& evaluator, BatchReader& reader,
                            const StreamOptions& options, Encode encode, const Write& write) {
  struct Piece {
    Chunk chunk;
    std::vector<Output> outputs;
    std::string storage;
    std::string_view encoded;
  };
  const std::size_t columns = evaluator.output_columns();
  std::vector<Piece> pieces(thread_count(options.run.threads));
  const std::size_t most = chunk_samples(reader.bytes_per_sample() + columns * sizeof(Output) + 1,
                                         pieces.size(), reader, options);
  std::size_t done = 0;
  const auto take = [&](std::size_t worker) { return reader.take(most, pieces[worker].chunk); };
  const auto work = [&](std::size_t worker) {
    Piece& piece = pieces[worker];
    reader.parse(piece.chunk);
    piece.encoded = {};
    if (piece.chunk.batch.samples == 0) {
      return;
    }
    piece.outputs.resize(piece.chunk.batch.samples * columns);
    try {
      evaluator.run(piece.chunk.batch, piece.outputs, {options.run.inputs, 1, options.run.engine});
    } catch (const SampleError& error) {
      throw reader.locate(piece.chunk, error);
    }
    piece.encoded = encode(piece.chunk, piece.outputs, piece.storage);
  };
  const auto deliver = [&](std::size_t worker) {
    if (!pieces[worker].encoded.empty()) {
      write(pieces[worker].encoded);
    }
    done += pieces[worker].chunk.batch.samples;
    report_progress("running", done, reader.samples().value_or(0));
  };
  share_stream(pieces.size(), {take, work, deliver});
  return done;
}

template <typename Output>
void stream_npy(const Evaluator& evaluator, BatchReader& reader, OutputFile& file,
                const StreamOptions& options) {
  const auto header = [&](std::size_t samples) {
    return npy_header(sizeof(Output) == 1 ? Element::uint8 : Element::float64, samples,
                      evaluator.output_columns());
  };
  file.write(header(reader.samples().value_or(0)));
  const std::size_t samples = evaluate_chunks<Output>(
      evaluator, reader, options,
      [](const Chunk&, std::span<const Output> outputs, std::string&) { return bytes_of(outputs); },
      [&](std::string_view bytes) { file.write(bytes); });
  if (!reader.samples()) {
    file.overwrite(0, header(samples));
  }
}

}  // namespace

void stream_as_text(const Network& network, BatchReader& reader, const Write& write,
                    const StreamOptions& options) {
  const Evaluator evaluator(network);
  const SampleFormatter formatter(network.outputs, options.with_signs);
  const bool is_json = options.format == BatchFormat::json;
  const std::size_t columns = evaluator.output_columns();
  const std::string opening = is_json ? "[" : formatter.csv_header() + '\n';
  const auto encode = [&](const Chunk& chunk, std::span<const double> outputs, std::string& text) {
    // The opening waits for the first rows, so that a short batch that is refused writes nothing.
    text = chunk.first_row == 0 ? opening : "";
    for (std::size_t sample = 0; sample < chunk.batch.samples; ++sample) {
      if (is_json) {
        text += chunk.first_row + sample == 0 ? "\n  " : ",\n  ";
        formatter.append_json(outputs.subspan(sample * columns, columns), text);
      } else {
        formatter.append_csv(outputs.subspan(sample * columns, columns), text);
        text += '\n';
      }
    }
    return std::string_view(text);
  };
  const std::size_t samples = evaluate_chunks<double>(evaluator, reader, options, encode, write);
  write((samples == 0 ? opening : "") + (is_json ? "\n]\n" : ""));
}

void stream_to_file(const Network& network, BatchReader& reader, const std::filesystem::path& path,
                    const StreamOptions& options) {
  OutputFile file(path);
  if (options.format != BatchFormat::npy) {
    stream_as_text(network, reader, [&](std::string_view text) { file.write(text); }, options);
  } else if (const Evaluator evaluator(network); evaluator.gives_bits(options.run.inputs)) {
    stream_npy<std::uint8_t>(evaluator, reader, file, options);
  } else {
    stream_npy<double>(evaluator, reader, file, options);
  }
  file.commit();
}

}  // namespace relucc
