#include "relucc/runtime/stream.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <string>
#include <utility>
#include <vector>

#include "relucc/core/files.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/runtime/npy.hpp"
#include "relucc/runtime/sample_text.hpp"

namespace relucc {
namespace {

/// Calls write(outputs, samples) for each chunk in turn, and returns the number of samples. Unless
/// one thread is asked for, the next chunk is read and the last is written during each evaluation.
template <typename Output, typename Write>
std::size_t evaluate_chunks(const Evaluator& evaluator, BatchReader& reader,
                            const StreamOptions& options, Write write) {
  constexpr std::size_t whole_tiles = 1024;
  const std::size_t columns = evaluator.output_columns();
  std::size_t most =
      options.chunk_bytes / (reader.bytes_per_sample() + columns * sizeof(Output) + 1);
  most = most > whole_tiles ? most / whole_tiles * whole_tiles : std::max<std::size_t>(most, 1);
  const auto policy =
      options.run.threads == 1 ? std::launch::deferred : std::launch::async | std::launch::deferred;
  Chunk chunk;
  Chunk next_chunk;
  std::vector<Output> outputs;
  std::vector<Output> last_outputs;
  std::size_t last_samples = 0;
  std::size_t done = 0;
  for (reader.read(most, chunk); chunk.batch.samples != 0; std::swap(chunk, next_chunk)) {
    auto transfer = std::async(policy, [&] {
      write(last_outputs, last_samples);
      reader.read(most, next_chunk);
    });
    outputs.resize(chunk.batch.samples * columns);
    try {
      evaluator.run(chunk.batch, outputs, options.run);
    } catch (const SampleError& error) {
      throw reader.locate(chunk, error);
    }
    transfer.get();
    std::swap(outputs, last_outputs);
    last_samples = chunk.batch.samples;
    done += last_samples;
    report_progress("running", done, reader.samples().value_or(0));
  }
  write(last_outputs, last_samples);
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
      [&](std::span<const Output> outputs, std::size_t) { file.write(bytes_of(outputs)); });
  if (!reader.samples()) {
    file.overwrite(0, header(samples));
  }
}

}  // namespace

void stream_as_text(const Network& network, BatchReader& reader,
                    const std::function<void(std::string_view)>& write,
                    const StreamOptions& options) {
  const Evaluator evaluator(network);
  const SampleFormatter formatter(network.outputs);
  const bool is_json = options.format == BatchFormat::json;
  const std::size_t columns = evaluator.output_columns();
  // The opening waits for the first rows, so that a short batch that is refused writes nothing.
  std::string text = is_json ? "[" : formatter.csv_header() + '\n';
  bool is_first = true;
  const auto write_rows = [&](std::span<const double> outputs, std::size_t samples) {
    for (std::size_t sample = 0; sample < samples; ++sample) {
      if (is_json) {
        text += std::exchange(is_first, false) ? "\n  " : ",\n  ";
        formatter.append_json(outputs.subspan(sample * columns, columns), text);
      } else {
        formatter.append_csv(outputs.subspan(sample * columns, columns), text);
        text += '\n';
      }
    }
    if (samples != 0) {
      write(text);
      text.clear();
    }
  };
  evaluate_chunks<double>(evaluator, reader, options, write_rows);
  write(text + (is_json ? "\n]\n" : ""));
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
