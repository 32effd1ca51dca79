// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice The cheatcodes of Halmos that set the scene.
interface Vm {
    function etch(address target, bytes calldata code) external;
    function prank(address sender) external;
    function prank(address sender, address origin) external;
    function roll(uint256 number) external;
    function store(address account, bytes32 slot, bytes32 value) external;
    function warp(uint256 time) external;
    function getCode(string calldata artifact) external view returns (bytes memory);
    function assume(bool condition) external pure;
    /// @dev Unlike `assert`, it fails the proof from within any call, even one whose revert would be caught.
    function assertTrue(bool condition) external pure;
}

/// @notice Those that make values which stand for every value.
interface Svm {
    /// @dev It leaves the slots that were read or written before as they are.
    function enableSymbolicStorage(address account) external;
    function createAddress(string calldata name) external pure returns (address);
    function createBool(string calldata name) external pure returns (bool);
    function createBytes(uint256 length, string calldata name) external pure returns (bytes memory);
    /// @notice Forks into a call of each function of the contract's ABI that is not a view, a call with no data, and one
    /// with any other selector and 1,024 bytes.
    function createCalldata(string calldata file, string calldata name) external pure returns (bytes memory);
    function createUint(uint256 bits, string calldata name) external pure returns (uint256);
}

Vm constant VM = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
Svm constant SVM = Svm(0xF3993A62377BCd56AE39D773740A5390411E8BC9);
