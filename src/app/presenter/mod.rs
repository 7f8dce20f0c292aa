//! Turns a frame into pixels: on a GPU, or on the host where there is none.

mod device;
mod frame;
mod raster;

pub(crate) use device::DevicePresenter;
pub(crate) use frame::Frame;
pub(crate) use raster::RasterPresenter;
