#pragma once

#include "tabserve/base/buffer.h"
#include "tabserve/csv/columns/form.h"
#include "tabserve/csv/columns/markers.h"
#include "tabserve/csv/text/rows.h"

namespace tabserve::csv {

// Reads numbers or dates straight from the text into `values`. Stops at the first misfit.
Sightings ParseCells(Cells cells, const Form& form, const Markers& markers, Buffer<double>& values);

}  // namespace tabserve::csv
